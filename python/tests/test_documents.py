import gzip
import json
import multiprocessing
import os
import pickle
import struct
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rondel import Documents, Mix, MixedDataset, Packed, Tokens

CASES = Path(__file__).parents[3] / "shared/cases"
TEXTS = [[5, 6, 9], [7, 9], [1, 2, 3, 4, 9]]


def flat(texts, dtype):
    return np.array([token for text in texts for token in text], dtype).tobytes()


def ends(texts):
    return list(accumulate(map(len, texts), initial=0))


def megatron(folder, texts, documents=True):
    """Each token is a sentence of its own, unless this is fairseq's form."""
    sequences = [[token] for text in texts for token in text] if documents else texts
    index = b"MMIDIDX\0\0" + struct.pack("<QBQ", 1, 8, len(sequences))
    index += struct.pack("<Q", len(texts) + 1) * documents
    index += flat([map(len, sequences)], "<i4") + flat([2 * np.array(ends(sequences)[:-1])], "<i8")
    (folder / "a.idx").write_bytes(index + flat([ends(texts)], "<i8") * documents)
    (folder / "a.bin").write_bytes(flat(texts, "<u2"))
    return folder / "a", {}


def datatrove(folder, texts):
    (folder / "a.ds").write_bytes(flat(texts, "<u4"))
    (folder / "a.ds.index").write_bytes(flat([ends(texts)[1:]], "<u8"))
    (folder / "a.ds.metadata").write_text("some|name|4\n10\n10 T")
    return folder / "a.ds", {}


def dolma(folder, texts):
    (folder / "a.npy").write_bytes(flat(texts, "<u4"))
    lines = "".join(
        f'{start},{stop},"two\n1,2 lines",x\r\n' for start, stop in pairwise(ends(texts))
    )
    (folder / "a.csv.gz").write_bytes(gzip.compress(lines.encode()))
    return folder / "a.npy", {"dtype": "u4"}


def llm_c(folder, texts):
    header = struct.pack("<3i", 20240520, 1, ends(texts)[-1]).ljust(1024, b"\0")
    (folder / "a.bin").write_bytes(header + flat(texts, "<u2"))
    return folder / "a.bin", {"eos": 9}


def numpy(folder, texts):
    np.save(folder / "a.npy", np.frombuffer(flat(texts, ">i8"), ">i8"))
    return folder / "a.npy", {"eos": 9}


def bare(folder, texts):
    (folder / "a.bin").write_bytes(flat(texts, "<u2"))
    return folder / "a.bin", {"dtype": "u2", "eos": 9}


def fairseq(folder, texts):
    return megatron(folder, texts, documents=False)


WRITERS = [megatron, fairseq, datatrove, dolma, llm_c, numpy, bare]


def again(write, folder, texts):
    (folder / "again").mkdir()
    return write(folder / "again", texts)[0]


def listed(items):
    return [item.tolist() for item in items]


@pytest.mark.parametrize("write", WRITERS)
def test_each_kind_of_file_gives_its_documents_windows_and_rows(write, tmp_path):
    path, options = write(tmp_path, TEXTS)
    documents = Documents([path, again(write, tmp_path, TEXTS)], **options)
    assert listed(documents) == listed(pickle.loads(pickle.dumps(documents))) == TEXTS * 2
    assert documents.lengths.tolist() == [3, 2, 5] * 2
    assert documents.locate(-1) == (documents.paths[1], 5, 10)
    assert listed(Tokens(path, options.get("dtype"), 4)) == [[5, 6, 9, 7], [9, 1, 2, 3]]
    for ours, plain in zip(Packed(documents, 4), Packed(TEXTS * 2, 4), strict=True):
        assert listed(ours.values()) == listed(plain.values())


@pytest.mark.parametrize("write", [megatron, fairseq, datatrove, dolma])
@pytest.mark.parametrize("texts", [[], [[]], [[], [3], [], []]])
def test_an_index_may_have_empty_documents(write, texts, tmp_path):
    path, options = write(tmp_path, texts)
    assert listed(Documents([path, again(write, tmp_path, texts)], **options)) == texts * 2


@given(st.lists(st.lists(st.integers(0, 2), max_size=200), min_size=1, max_size=3), st.booleans())
def test_a_separator_stays_in_its_document_and_none_crosses_a_file(tmp_path_factory, files, ends):
    paths, expected = [], []
    for tokens in files:
        paths.append(bare(tmp_path_factory.mktemp("bare"), [tokens])[0])
        cuts = [at + ends for at, token in enumerate(tokens) if token == 0]
        expected += [tokens[a:b] for a, b in pairwise([0, *cuts, len(tokens)]) if a < b]
    assert listed(Documents(paths, "u2", **{"eos" if ends else "bos": 0})) == expected


def test_a_scan_carries_on_from_one_stretch_to_the_next(tmp_path):
    tokens = np.zeros(2**23 + 5, "u2")
    tokens[2**23 - 1 : 2**23 + 2] = 9
    tokens.tofile(path := tmp_path / "a.bin")
    assert Documents(path, "u2", eos=9).lengths.tolist() == [2**23, 1, 1, 3]
    assert Documents(path, "u2", bos=9).lengths.tolist() == [2**23 - 1, 1, 1, 4]
    with pytest.raises(ValueError, match=r"a\.bin: eos 8 never occurs"):
        Documents(path, "u2", eos=8)


@pytest.mark.parametrize("write", [megatron, fairseq, datatrove, dolma, llm_c, numpy])
def test_a_file_that_is_cut_short_is_named(write, tmp_path):
    path, options = write(tmp_path, TEXTS)
    for file in set(tmp_path.iterdir()) - {tmp_path / "a.ds.metadata"}:
        whole = file.read_bytes()
        for size in range(len(whole)):
            file.write_bytes(whole[:size])
            with pytest.raises(ValueError, match=r"/a\.\w+"):
                Documents(path, **options)
        file.write_bytes(whole)


def test_a_damaged_index_is_refused_or_harmless(tmp_path):
    path, index = megatron(tmp_path, TEXTS)[0], tmp_path / "a.idx"
    whole = index.read_bytes()
    for at in range(len(whole)):
        index.write_bytes(whole[:at] + b"\xff" + whole[at + 1 :])
        with pytest.raises(ValueError, match=r"/a\.(idx|bin)"):
            Documents(path)


def test_a_mask_of_datatrove_is_kept_in_the_labels(tmp_path):
    path, _ = datatrove(tmp_path, TEXTS)
    (tmp_path / "a.ds.metadata").unlink()
    (tmp_path / "a.ds.loss").write_bytes(bytes([1, 0, 1, 1, 1, 1, 1, 0, 1, 1]))
    labels = Packed(Documents(path), 10)[0]["labels"].tolist()
    assert labels == [-100, 2, -100, 4, 9, -100, -100, 9, -100, 9]


@pytest.mark.parametrize(
    ("write", "options", "message"),
    [
        (megatron, {"dtype": "u4"}, "holds uint16; expected uint32"),
        (megatron, {"bos": 9}, "number 0 has no bos 9"),
        (dolma, {"dtype": "u2"}, "lists 10 tokens, but .* has 20 of uint16"),
        (bare, {"dtype": None}, "pass dtype"),
        (bare, {"eos": None}, "pass eos or bos"),
        (bare, {"eos": 65536}, "cannot hold eos 65536"),
        (bare, {"dtype": "i2", "eos": 32768}, "cannot hold"),
        (bare, {"eos": -1}, "eos is -1"),
        (bare, {"bos": 1}, "both"),
    ],
)
def test_an_argument_that_does_not_fit_the_file_is_refused(write, options, message, tmp_path):
    path, right = write(tmp_path, TEXTS)
    with pytest.raises(ValueError, match=message):
        Documents(path, **right | options)


def test_other_files_are_refused_by_name(tmp_path):
    megatron(tmp_path, TEXTS)
    (tmp_path / "b.idx").write_bytes(b"TNTIDX\0\0")
    (tmp_path / "b.bin").write_bytes(struct.pack("<3i", 20240522, 1, 0))
    (tmp_path / "c.bin").write_bytes(struct.pack("<3i", 20240522, 1, 0))
    (tmp_path / "d.jsonl").write_text("{}")
    for paths, message in [
        (["a.bin", "a.idx"], "one corpus"),
        (["a.bin", "a.bin"], "given twice"),
        (["b"], "TNTIDX"),
        (["c.bin"], "evaluation file"),
        (["d.jsonl"], "not one of tokens"),
    ]:
        with pytest.raises(ValueError, match=message):
            Documents([tmp_path / path for path in paths], "u2", eos=9)


def test_a_file_that_changes_is_noticed(tmp_path):
    path, options = bare(tmp_path, TEXTS)
    documents = Documents(path, **options)
    rows, pickled = Packed(documents, 4), pickle.dumps(documents)
    assert (rows[0]["input_ids"][0], len(pickled) < 500) == (1, True)
    windows = Tokens(path, "u2", 2)
    stored = pickle.dumps(windows)
    os.utime(path, (0, 0))
    assert (rows[0]["input_ids"][0], windows[0][0]) == (1, 5)
    bare(tmp_path, [[6, 5, 9], *TEXTS[1:]])
    os.utime(path, (0, 0))
    calls = [lambda: rows[0], lambda: documents[0], lambda: pickle.loads(pickled)]
    for call in [*calls, lambda: windows[0], lambda: pickle.loads(stored)[0]]:
        with pytest.raises(ValueError, match=r"a\.bin has changed"):
            call()
    os.truncate(path, 0)
    with pytest.raises(ValueError, match="had 20 bytes, but now has 0"):
        rows[0]


def test_a_cache_is_used_again_and_never_changes_an_answer(tmp_path):
    (path, options), cache = bare(tmp_path, TEXTS), tmp_path / "cache"

    def rows():
        return list(Packed(Documents(path, **options, cache=cache), 4, cache=cache).packing)

    def entries():
        return {entry: entry.stat().st_ino for entry in cache.iterdir()}

    first, made = rows(), entries()
    assert (rows(), entries(), len(made)) == (first, made, 2)
    for entry in made:
        whole = entry.read_bytes()
        for damaged in (b"", whole[:-1], whole[:8] + b"\x01" + whole[9:]):
            entry.write_bytes(damaged)
            assert (rows(), entry.read_bytes()) == (first, whole)
    bare(tmp_path, TEXTS[::-1])
    os.utime(path, (0, 0))
    assert rows() == list(Packed(TEXTS[::-1], 4).packing) != first


def test_a_cache_that_cannot_be_written_is_passed_over(tmp_path):
    (path, options), cache = bare(tmp_path, TEXTS), tmp_path / "a.bin/cache"
    assert len(Packed(Documents(path, **options, cache=cache), 10, cache=cache)) == 1


@pytest.mark.skipif(not os.path.exists("/proc/self/maps"), reason="it counts Linux's maps")
def test_small_cached_sources_take_no_maps(tmp_path):
    sources = [Packed([[1] * size], 4, cache=tmp_path) for size in range(1, 50)]
    assert len(list(tmp_path.iterdir())) == len(sources)
    assert str(tmp_path) not in Path("/proc/self/maps").read_text()


def test_folders_and_patterns_give_files_in_byte_order_without_companions(tmp_path):
    for name in ("b", "B", "a-1", "a"):
        (tmp_path / name).mkdir()
        megatron(tmp_path / name, TEXTS)
        (tmp_path / name / "README.md").write_text("notes")
    expected = [str(tmp_path / name / "a.bin") for name in ("B", "a-1", "a", "b")]
    for pattern in ("*", "*/a.*", "*/*.idx", "**/*.bin"):
        assert (
            Documents(tmp_path / pattern).paths
            == Tokens(tmp_path / pattern, None, 2).paths
            == expected
        )
    assert Documents(tmp_path / "b").paths == expected[-1:]
    with pytest.raises(FileNotFoundError, match="no files of tokens match"):
        Documents(tmp_path / "*.ds")
    (tmp_path / "b/more.tok").touch()
    with pytest.raises(ValueError, match=r"more\.tok.*give a pattern"):
        Documents(tmp_path / "b")


def test_a_resume_knows_files_by_their_content(tmp_path):
    def data(paths, kind):
        files = (
            Tokens(paths, "u2", 2) if kind is Tokens else Packed(Documents(paths, "u2", eos=9), 4)
        )
        return MixedDataset([files], Mix([1]))

    paths = [bare(tmp_path, TEXTS)[0], again(bare, tmp_path, [[6, 5, 9], *TEXTS[1:]])]
    states = {kind: data(paths, kind).first_state() | {"turn": 1} for kind in (Tokens, Packed)}
    paths[0] = paths[0].rename(tmp_path / "moved.bin")
    for kind, state in states.items():
        data(paths, kind).check_resumes(state)
        with pytest.raises(ValueError, match="the order of its files"):
            data(paths[::-1], kind).check_resumes(state)


def read_all(data):
    return [row["input_ids"].tolist() for row in data]


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_workers_read_the_same_rows(method, tmp_path):
    documents = Documents(megatron(tmp_path, TEXTS)[0], cache=tmp_path / "cache")
    data = MixedDataset([Packed(documents, 4, cache=tmp_path / "cache")], Mix([1]), seed=1)
    assert data.locate(0)[0].path == str(tmp_path / "a.bin")
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map_async(read_all, [data] * 2).get(timeout=120) == [read_all(data)] * 2


def test_thousands_of_files_hold_no_descriptor(tmp_path):
    for number in range(3000):
        (tmp_path / f"{number:04}").write_bytes(flat([[number + 10, 9]], "u2"))
    before = len(os.listdir("/dev/fd"))
    documents = Documents(sorted(tmp_path.iterdir()), "u2", eos=9)
    assert [it[0] for it in documents] == list(range(10, 3010))
    assert len(os.listdir("/dev/fd")) <= before


def test_windows_of_version_0_2_open(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("a.npy", np.arange(9, dtype="<u2"))
    stored = (Path(__file__).parent / "samples/0.2-tokens.pickle").read_bytes()
    assert listed(pickle.loads(stored)) == [[0, 1, 2, 3], [4, 5, 6, 7]]


@pytest.mark.skipif(not CASES.exists(), reason="these cases come from outside the project")
@pytest.mark.parametrize("group", ["tokens", "other-tokens"])
def test_the_cases_with_known_answers(group):
    folder = CASES / group
    for case in map(json.loads, (folder / "cases.jsonl").read_text().splitlines()):
        path, options = folder / case["file"], case.get("with", {})
        if "documents" not in case or path.suffix == ".pbin":
            with pytest.raises(ValueError, match=path.stem):
                Documents(path, **options)
            continue
        documents = Documents(path, **options)
        assert listed(documents) == json.loads((folder / case["documents"]).read_text())
        if "masks" in case:
            masks = json.loads((folder / case["masks"]).read_text())
            row = Packed(documents, documents.lengths.sum(), method="concatenate", isolate=False)[0]
            assert (row["labels"] != -100).tolist() == [bool(it) for mask in masks for it in mask]


def test_what_version_0_3_stored_opens_and_resumes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bare(tmp_path, TEXTS)
    data, state, shown, rows = pickle.loads(
        (Path(__file__).parent / "samples/0.3.pickle").read_bytes()
    )
    assert repr(data) == shown
    np.testing.assert_equal(list(data), rows)
    data.check_resumes(state)
