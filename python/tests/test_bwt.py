import array
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rondel import bwt

DTYPES = ["u1", "i1", "u2", "i2", ">u2", "u4", "i4", ">i4", "u8", "i8", "q", ">i8"]


def naive(text):
    rows = sorted(text[i:] + text[:i] for i in range(len(text)))
    return [row[-1] for row in rows], rows.index(text) if text else 0


@given(st.lists(st.integers(0, 2), max_size=20), st.sampled_from(DTYPES), st.booleans())
def test_arrays_of_every_type_follow_the_rule(digits, dtype, cyclic):
    symbols = [[0, 1, min(np.iinfo(dtype).max, 2**32 - 1)][digit] for digit in digits]
    expected, row = naive(symbols if cyclic else [*symbols, -1])
    column, index = bwt.encode(np.array(symbols, dtype), cyclic=cyclic)
    assert (column.tolist(), index) == ([symbol for symbol in expected if symbol >= 0], row)
    text = bwt.decode(column, index, cyclic=cyclic)
    assert (text.tolist(), text.dtype, column.dtype) == (symbols, dtype, dtype)


@pytest.mark.parametrize("kind", [bytes, bytearray, list, lambda data: array.array("H", [*data])])
def test_the_result_has_the_type_of_the_input(kind):
    column, index = bwt.encode(kind(b"banana"))
    assert (type(column), column, index) == (type(kind(b"")), kind(b"annbaa"), 4)
    assert bwt.decode(column, np.int64(index), threads=3) == kind(b"banana")
    assert bwt.decode(kind(b""), 0) == kind(b"")


def test_strided_unaligned_and_memory_mapped_input(tmp_path):
    column = np.array([*b"annbaa"], np.uint32)
    column.tofile(tmp_path / "column")
    for same in [
        np.repeat(column, 2)[::2],
        column[::-1].copy()[::-1],
        np.frombuffer(b"?" + column.tobytes(), np.uint32, offset=1),
        np.memmap(tmp_path / "column", np.uint32, "r"),
        memoryview(column),
    ]:
        assert bwt.decode(same, 4).tolist() == [*b"banana"]
    assert bwt.decode(memoryview(b"a?n?n?b?a?a?")[::2], 4) == b"banana"


@given(st.lists(st.text("ab \xe9\n\0", max_size=5), max_size=5))
def test_strings_bytes_and_arrays_agree(strings):
    column = bwt.encode_strings(strings)
    assert bwt.decode_strings(column) == strings
    binary = [string.encode("latin-1") for string in strings]
    assert bwt.encode_strings(binary, marker=b"$") == column.encode("latin-1")
    assert bwt.decode_strings(column.encode("latin-1")) == binary
    tokens = bwt.encode_strings([np.array([*data], "i2") for data in binary], marker=ord("$"))
    assert tokens.tolist() == [*column.encode("latin-1")]
    assert [bytes(part.tolist()) for part in bwt.decode_strings(tokens, marker=ord("$"))] == binary


def test_markers_and_alphabets():
    assert bwt.encode_strings(["banana"]) == "annb$aa"
    assert bwt.encode_strings(iter(["AGG", "AGC"])) == "GC$$GGAA"
    assert bwt.encode_strings(["banana"], marker="😀", alphabet="nba") == "aaa😀nnb"
    assert bwt.decode_strings(b"aaa.nnb", marker=".", alphabet="nba") == [b"banana"]


def test_the_orders_of_the_command():
    assert bwt.encode_strings(["banana$"]) == bwt.encode_strings([b"banana$"]).decode() == "annb$aa"
    assert bwt.encode_strings(["ACgtRn", "ttNA"], dna=True) == "NAN$AC$TGNTT"
    assert bwt.decode_strings("NAN$AC$TGNTT", dna=True) == ["ACGTNN", "TTNA"]
    assert bwt.encode_strings(["^BANANA"], "|", by_code_point=True) == "BNN^AA|A"
    assert bwt.decode_strings("BNN^AA|A", "|", "ABN^|", keep_marker=True) == ["^BANANA|"]
    assert bwt.decode_strings([9, 8, 0, 0, 5], 0, keep_marker=True) == [[5, 9, 0], [8, 0]]
    assert bwt.encode("rococo", cyclic=True) == ("oorcco", 5)
    assert bwt.decode("oorcco", 5, cyclic=True, alphabet="cor") == "rococo"


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: bwt.encode("banana"), TypeError, "encode_strings"),
        (lambda: bwt.encode(None), TypeError, "NoneType"),
        (lambda: bwt.encode(np.ones(3)), TypeError, "float64"),
        (lambda: bwt.encode(np.ones((2, 2), int)), ValueError, "2 dimensions"),
        (lambda: bwt.encode(np.array([-1], "i1")), ValueError, "holds -1"),
        (lambda: bwt.encode(np.array([2**32], "u8")), ValueError, "holds 4294967296"),
        (lambda: bwt.encode([1, 2**70]), ValueError, "expected values from 0"),
        (lambda: bwt.decode(b"annbaa", 3), ValueError, "no text has this transform"),
        (lambda: bwt.decode(b"annbaa", 7), ValueError, "index is 7"),
        (lambda: bwt.decode(b"annbaa", -1), ValueError, "index is -1"),
        (lambda: bwt.decode(b"annbaa", 4, threads=0), ValueError, "threads is 0"),
        (lambda: bwt.encode_strings("banana"), TypeError, "single string"),
        (lambda: bwt.encode_strings(["a", b"b"]), TypeError, "string 1 has the type bytes"),
        (lambda: bwt.encode_strings(["a", "b$c"]), ValueError, "1 of string 1, '.', is the marker"),
        (lambda: bwt.encode_strings(["a"], marker=""), ValueError, "one character"),
        (lambda: bwt.encode_strings(["ACGU"], alphabet="ACGT"), ValueError, "not in the alphabet"),
        (lambda: bwt.encode_strings([[1], [2, 0]], marker=0), ValueError, "1 holds the marker"),
        (lambda: bwt.encode_strings([b"a"], marker=256), ValueError, "marker is 256"),
        (lambda: bwt.decode_strings(b"a", marker=256), ValueError, "does not fit"),
        (lambda: bwt.encode_strings({"chr1": "ACGT"}), TypeError, "mapping"),
        (lambda: bwt.encode_strings(["A"], alphabet="A", dna=True), ValueError, "several orders"),
        (lambda: bwt.encode(b"A", dna=True), ValueError, "for a str"),
        (lambda: bwt.decode_strings("BNN^AA|A", "|"), ValueError, "by_code_point"),
        (lambda: bwt.decode_strings("banana"), ValueError, "no end marker"),
        (lambda: bwt.decode_strings(np.ones(1, int)), TypeError, "integer marker"),
    ],
)
def test_errors_name_the_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


SAMPLES = Path(__file__).parents[2] / "crates/rondel/tests/samples/index"
READS = (SAMPLES / "reads.fa").read_text().splitlines()[1::2]


def test_an_index_is_a_sequence_of_strings():
    index = bwt.Index(SAMPLES / "reads.fmd", threads=2)
    assert (len(index), index.format, index[2], index[-2]) == (32, "fmd", READS[1], READS[-1])
    assert list(index)[::2] == index[::2] == list(index.strings(forward=True)) == READS
    assert (
        list(pickle.loads(pickle.dumps(index)).strings(3, 6)) == index[3:6] == index[5:2:-1][::-1]
    )
    assert list(bwt.Index(str(SAMPLES / "reads.npy"))) == sorted(READS)


def test_a_bad_index_raises(tmp_path):
    (tmp_path / "cut").write_bytes((SAMPLES / "reads.fmd").read_bytes()[:-1])
    for call, error, message in [
        (lambda: bwt.Index(tmp_path / "cut"), ValueError, "cut: the fmd file is damaged"),
        (lambda: bwt.Index(SAMPLES / "reads.fa"), ValueError, "not an index"),
        (lambda: bwt.Index(tmp_path / "none"), FileNotFoundError, "none"),
        (lambda: bwt.Index(SAMPLES / "reads.fmd")[32], IndexError, "no string 32"),
        (lambda: bwt.Index(SAMPLES / "sorted.fmd").strings(forward=True), ValueError, "strands"),
    ]:
        with pytest.raises(error, match=message):
            call()


@pytest.mark.parametrize("cyclic", [False, True])
@pytest.mark.parametrize("bits", [8, 16, 32])
def test_files_are_those_of_the_command(bits, cyclic):
    name = f"v1-u{bits}{'-cyclic' * cyclic}.bwt"
    stored = (Path(__file__).parents[2] / "crates/rondel-cli/tests/samples" / name).read_bytes()
    text = b"bananas\0\xff\xff\xff\xffbananas\0"
    assert bytes(bwt.loads(stored)) == text
    assert bwt.dumps(np.frombuffer(text, f"<u{bits // 8}"), cyclic) == stored
    with pytest.raises(ValueError, match="cut short"):
        bwt.loads(stored[:-1])
