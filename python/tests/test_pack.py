import pickle

import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st

from rondel import Mix, MixedDataset, Packed, Packing

OPTIONS = [{}, {"long": "truncate"}, {"long": "drop"}, {"method": "concatenate"}]
corpora = st.lists(st.integers(0, 20), max_size=30)


def numbered(lengths):
    return [[100 * (number + 1) + at for at in range(size)] for number, size in enumerate(lengths)]


@given(corpora, st.integers(1, 12), st.sampled_from(OPTIONS), st.sampled_from(["u1", ">i2", "i8"]))
def test_a_packing_is_the_specified_one_and_survives_a_pickle(lengths, length, options, dtype):
    packing = Packing(np.repeat(np.array(lengths, dtype), 2)[::2], length, **options)
    rows = reference.packed(lengths, length, **options)
    tokens = sum(stop - start for row in rows for _, start, stop in row)
    for it in (packing, pickle.loads(pickle.dumps(packing))):
        assert [it[row] for row in range(len(it))] == list(it) == rows
        assert (it.tokens, it.padding) == (tokens, len(rows) * length - tokens)
    for document in range(len(lengths)):
        places = [(p[1], at) for at, row in enumerate(rows) for p in row if p[0] == document]
        assert packing.rows_of(document) == [at for _, at in sorted(places)]


@given(corpora, st.integers(1, 12), st.sampled_from(OPTIONS), st.booleans())
def test_rows_have_their_tokens_labels_and_positions(lengths, length, options, masked):
    tokens = numbered(lengths)
    labels = [[-100 if masked and token % 3 == 0 else token for token in it] for it in tokens]
    source = [{"input_ids": a, "labels": b} for a, b in zip(tokens, labels, strict=True)]
    rows = Packed(source if masked else tokens, length, pad=7, **{"long": "split"} | options)
    for row, pieces in zip(rows.__getitems__(range(len(rows))), rows.packing, strict=True):
        places = [(it, at, at - start) for it, start, stop in pieces for at in range(start, stop)]
        padding = length - len(places)
        assert {name: values.tolist() for name, values in row.items()} == {
            "input_ids": [tokens[it][at] for it, at, _ in places] + [7] * padding,
            "labels": [labels[it][at] if i else -100 for it, at, i in places] + [-100] * padding,
            "position_ids": [i for *_, i in places] + list(range(padding)),
        }


def test_shares_are_exact_in_tokens():
    sources = [Packed([[1] * 10] * 1000, 100), Packed([[2] * 1000] * 10, 100)]
    rows = MixedDataset(sources, Mix([1, 1]), length=100, seed=1)
    assert np.bincount(np.concatenate([row["input_ids"] for row in rows])).tolist() == [
        0,
        5000,
        5000,
    ]


def test_turns_and_documents_find_each_other():
    sources = {"web": Packed(numbered([3, 11, 0, 5, 2]), 8), "plain": "abc"}
    data = MixedDataset(sources, Mix({"web": 2, "plain": 1}), length=9, epochs=2, seed=1)
    pieces = data.locate(0, len(data))
    for turn in range(len(data)):
        assert data.locate(turn) == [piece for piece in pieces if piece.turn == turn]
    for document in range(5):
        turns = [piece.turn for piece in pieces if piece.document == document]
        assert data.turns_of("web", document).tolist() == turns
        assert len(turns) == [2, 4, 0, 2, 2][document]
    for turn, _, document, start, _, _ in pieces:
        assert 100 * (document + 1) + start in data[turn]["input_ids"]
    assert [data[turn] for turn in data.turns_of(1, 2)] == ["c"]


def test_best_fit_rows_are_shuffled_unless_the_seed_is_none():
    rows = [Packed(numbered(range(1, 40)), 64)]
    state = MixedDataset(rows, Mix([1]), seed=None).first_state() | {"turn": 3}
    assert MixedDataset(rows, Mix([1])).plan == MixedDataset(rows, Mix([1]), seed=0).plan
    assert MixedDataset([Packed([[1]], 4, method="concatenate")], Mix([1])).seed is None
    with pytest.raises(ValueError, match="pass seed=None"):
        MixedDataset(rows, Mix([1])).check_resumes(state)


def test_without_isolation_positions_run_on_and_first_tokens_are_labels():
    row = pickle.loads(pickle.dumps(Packed([[5, 6], [7, 8, 9]], 6, isolate=False)))[0]
    assert row["labels"].tolist() == [7, 8, 9, 5, 6, -100]
    assert row["position_ids"].tolist() == list(range(6))


def test_every_mask_counts_and_padding_is_left_out():
    chat = {"input_ids": [0, 1, 2, 3, 4, 5, 6, 0], "attention_mask": [0, 1, 1, 1, 1, 1, 1, 0]}
    for at, name in enumerate(["completion_mask", "assistant_masks", "loss_mask"]):
        chat[name] = [place != 2 + at for place in range(8)]
    row = Packed([chat], 6)[0]
    assert row["input_ids"].tolist() == [1, 2, 3, 4, 5, 6]
    assert row["labels"].tolist() == [-100, -100, -100, -100, 5, 6]


def test_only_a_long_document_with_a_mask_needs_a_choice():
    def chat(length, prompt):
        return {"input_ids": [1] * length, "labels": [-100] * prompt + [1] * (length - prompt)}

    assert len(Packed([chat(8, 0), chat(8, 1), chat(4, 3)], 4)) == 5
    with pytest.raises(ValueError, match=r"2 documents .* number 1 on.*truncate.*drop.*split"):
        Packed([chat(4, 3), chat(5, 2), chat(9, 8)], 4)
    assert len(pickle.loads(pickle.dumps(Packed([chat(5, 2)], 4, long="split")))) == 2


def test_the_digest_never_changes():
    assert (
        repr(Packed(numbered([3, 11]), 8))
        == "Packed(<2 rows of 8>, <digest 4154a7b65d5ee93e5189b87697ef8534>)"
    )
    others = [Packed(numbered([11, 3]), 8), Packed(numbered([3, 11]), 8, pad=1)]
    assert len({repr(it) for it in [Packed(numbered([3, 11]), 8), *others]}) == 3


def shrunk():
    rows = Packed([[1, 2, 3]], 4)
    rows.source[0].pop()
    return rows


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Packing([3, -1], 8), ValueError, "document 1 is -1"),
        (lambda: Packing([3], 0), ValueError, "length is 0"),
        (lambda: Packing([1.5], 8), TypeError, "float64"),
        (lambda: Packing([[1]], 8), ValueError, "2 dimensions"),
        (lambda: Packing([2**62] * 2, 8), ValueError, "more than"),
        (lambda: Packing([2**62], 1).rows_of(0), MemoryError, "out of memory"),
        (lambda: Packing([3], 8, method="first-fit"), ValueError, "'concatenate'"),
        (lambda: Packing([3], 8, long="keep"), ValueError, "'truncate'"),
        (lambda: Packed([[1]], 8, method="concatenate", long="drop"), ValueError, "for best fit"),
        (lambda: Packed([[1]], 8, holdout=2), ValueError, "only 1 documents"),
        (lambda: Packed([[1]], 8, isolate="no"), TypeError, "True or False"),
        (lambda: Packed(Packed([[1], [2]], 2), 8), ValueError, "several documents"),
        (lambda: Packed([{"input_ids": [1, 2], "seq_lengths": [1, 1]}], 8), ValueError, "merge"),
        (lambda: Packed([{"input_ids": [1], "loss_mask": []}], 8), ValueError, "of loss_mask"),
        (lambda: Packing([3], 8)[1], IndexError, "row 1"),
        (lambda: Packing([3], 8).rows_of(1), IndexError, "document 1"),
        (lambda: Packed("web.bin", 8), TypeError, "expected Documents"),
        (lambda: Packed(["text"], 8), TypeError, "document 0 has the type str"),
        (lambda: Packed([[0.5]], 8)[0], TypeError, "float64"),
        (lambda: Packed([{"text": "a"}], 8), ValueError, "no 'input_ids'"),
        (lambda: Packed([{"input_ids": [1], "labels": 1}], 8), ValueError, "one label for each"),
        (lambda: shrunk()[0], ValueError, "had 3 tokens, but now has 2"),
    ],
)
def test_errors_name_the_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()
