import json
import pickle
from collections import Counter

import numpy as np
import pytest
import reference

from rondel import Documents, Mix, MixedDataset, Packed, Recipe

RUN = """\
length: 16
holdout: 10%
dtype: uint32
eos: 1
cache: .rondel
sources:
  web: {files: web/, weight: 3}
  code: {files: "code/*.bin", weight: 1, exclude: [3]}
skip: [4..9]
"""


def numbered(count, longest, first):
    """No token but the last of a document occurs twice."""
    sizes = np.random.default_rng(first).integers(1, longest, count)
    return [[*range(first + 100 * at, first + 100 * at + size), 1] for at, size in enumerate(sizes)]


TEXTS = {"web": numbered(90, 12, 10_000), "code": numbered(30, 50, 50_000)}


@pytest.fixture
def load(tmp_path):
    for name, texts in TEXTS.items():
        (tmp_path / name).mkdir()
        np.concatenate(texts).astype("u4").tofile(tmp_path / name / "a.bin")

    def load(text=RUN, name="run.yaml", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return Recipe.load(tmp_path / name, **options)

    return load


def tokens(rows):
    return Counter(token for row in rows for token in row["input_ids"].tolist() if token > 1)


def trained(data, stop):
    return tokens(data[turn] for turn in range(stop) if data.locate(turn))


def test_a_recipe_is_only_a_way_to_write_a_data_set(load, tmp_path):
    rows = {
        name: Packed(Documents(tmp_path / name, "u4", eos=1), 16, holdout="10%") for name in TEXTS
    }
    web, code = rows.values()
    mix = Mix({"web": 3 * len(web) * code.packing.tokens, "code": len(code) * web.packing.tokens})
    plain = MixedDataset(rows, mix, skip=[(4, 9)], exclude={"code": [3]})
    for recipe in (load(), load(), pickle.loads(pickle.dumps(load()))):
        np.testing.assert_equal(list(recipe.train), list(plain))
        np.testing.assert_equal(list(recipe.validation["web"]), list(web.held_out))
        assert recipe.train.first_state() == plain.first_state()


def test_a_mapping_json_and_files_as_editors_save_them_agree(load, tmp_path):
    sources = {"web": {"files": tmp_path / "web", "weight": np.int64(3)}}
    sources["code"] = {"files": [tmp_path / "code"], "weight": 1.0, "exclude": {3}}
    said = {"length": 16, "holdout": 0.1, "dtype": np.uint32, "eos": 1, "sources": sources}
    recipes = [Recipe(said | {"skip": [skip]}) for skip in (range(4, 9), (4, 9))]
    sources["web"]["weight"], sources["code"]["exclude"] = 3, [3]
    recipes.append(
        load(json.dumps(said | {"skip": ["4..9"], "dtype": "u32"}, default=str, indent="\t"))
    )
    recipes += [load(RUN.replace("\n", "\r\n").encode(it)) for it in ("utf-8-sig", "utf-16")]
    assert [it.train.first_state() for it in recipes] == [load().train.first_state()] * 5


def test_a_holdout_is_the_specified_documents_for_every_length():
    held = sorted(reference.held_out(9, 90))
    for length in (8, 64):
        rows = Packed(TEXTS["web"], length, holdout="10%")
        for side in (rows.held_out, pickle.loads(pickle.dumps(rows.held_out))):
            assert sorted({piece[0] for row in side.packing for piece in row}) == held
        assert tokens(rows) + tokens(rows.held_out) == tokens(Packed(TEXTS["web"], length))


def test_an_excluded_document_becomes_padding_and_no_row_moves(load):
    drained = RUN + "drain: true"
    whole, less = load(drained.replace(", exclude: [3]", "")).train, load(drained).train
    (first, *_), gone = less.turns_of("code", 3).tolist(), TEXTS["code"][3][:-1]
    assert set(tokens(whole) - tokens(less)) == set(gone)
    assert tokens(less).keys().isdisjoint(gone)
    (row,) = less.__getitems__([first])
    assert set(row["labels"][row["input_ids"] != whole[first]["input_ids"]]) == {-100}
    less.check_resumes(whole.first_state() | {"turn": 20})


def test_a_loader_that_does_not_skip_is_refused(load):
    with pytest.raises(ValueError, match="turn 4 is skipped"):
        load().train.__getitems__([3, 4])


def test_stages_train_on_no_token_twice_and_lose_none(load):
    def stage(length, after, turn, sources):
        head = f"length: {length}\ndrain: true\nafter: {{recipe: {after}, turn: {turn}}}\n"
        return load(f"{head}sources: {{{sources}}}", f"{length}.yaml")

    first = load()
    second = stage(32, "run.yaml", 20, "web: {weight: 1}")
    third = stage(64, "32.yaml", 3, "web: {weight: 1}, code: {files: code/, weight: 1}")
    stored = pickle.loads(pickle.dumps(third.train))
    seen = trained(first.train, 20) + trained(second.train, 3) + tokens(stored)
    held = tokens(row for rows in third.validation.values() for row in rows)
    assert held == tokens(row for rows in first.validation.values() for row in rows)
    skipped = tokens(first.train[turn] for turn in range(4, 9))
    everything = Counter(it for texts in TEXTS.values() for text in texts for it in text[:-1])
    assert seen + held + skipped == everything - Counter(TEXTS["code"][3])
    plain = Packed(first.train.unread(20)["web"], 32)
    assert list(plain.packing) == list(second.train.datasets[0].packing)
    assert third.train.locate(0)[0].path.endswith("a.bin")


def test_given_data_keeps_its_masks():
    chats = [{"input_ids": [5, 6, 7], "completion_mask": [0, 0, 1]}]
    recipe = Recipe({"length": 3, "sources": {"chat": {"weight": 1}}}, sources={"chat": chats})
    assert (recipe.train[0]["labels"].tolist(), recipe.validation) == ([-100, -100, 7], {})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("length", "lenght", "line 1: .*lenght.*length"),
        ("eos: 1", "eos: 1\neos: 2", "line 5: .*eos"),
        ("eos: 1", "", "line 7: .*give the source an eos"),
        ("eos: 1", "eos: 1\ntokens: 1M", r"runs out .*epochs: \d+"),
        ("skip: [4..9]", "phases: [{at: 1M, weights: {web: 1}}]", "line 9: .*the run ends after"),
        ("skip: [4..9]", "phases: [{at: 99, weights: {wbe: 1}}]", "line 9: .*wbe.*web"),
        ("4..9", "4..9000", "line 9: .*past the end"),
        ("[3]", "[30]", "line 8: .*no document 30"),
        ("files: web/, ", "", "line 7: .*has no files"),
        ("skip: [4..9]", "after: {recipe: run.yaml, turn: 1}", "comes after itself"),
    ],
)
def test_errors_give_the_line_and_the_cause(old, new, message, load):
    with pytest.raises(ValueError, match=rf"run\.yaml: .*{message}"):
        load(RUN.replace(old, new))


def test_missing_or_surplus_data_is_refused(load):
    with pytest.raises(FileNotFoundError, match=r"line 7: .*wbe"):
        load(RUN.replace("web/", "wbe/"))
    for name, message in [("web", "has files"), ("chat", "no such source")]:
        with pytest.raises(ValueError, match=message):
            load(sources={name: [[1]]})
    for source, message in [("files: code/", "other documents"), ("holdout: 1", "held out 9")]:
        with pytest.raises(ValueError, match=message):
            load(
                "length: 8\nafter: {recipe: run.yaml, turn: 1}\n"
                f"sources: {{web: {{weight: 1, {source}}}}}",
                "next.yaml",
            )
