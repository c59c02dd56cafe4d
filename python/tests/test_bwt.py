import array
import subprocess
import sys
import tracemalloc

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


@pytest.mark.parametrize("dtype", ["u1", "i4", "i8"])
def test_contiguous_input_is_not_copied(dtype):
    column = np.ones(1_000_000, dtype)
    column.flags.writeable = False
    tracemalloc.start()
    text = bwt.decode(column, len(column))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert text.nbytes <= peak < 1.1 * text.nbytes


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
        (lambda: bwt.encode_strings(["a", "b$"]), ValueError, "1 of string 1, '.', is the marker"),
        (lambda: bwt.encode_strings(["a"], marker=""), ValueError, "one character"),
        (lambda: bwt.encode_strings(["ACGU"], alphabet="ACGT"), ValueError, "not in the alphabet"),
        (lambda: bwt.encode_strings([[1], [2, 0]], marker=0), ValueError, "1 holds the marker"),
        (lambda: bwt.encode_strings([b"a"], marker=256), ValueError, "marker is 256"),
        (lambda: bwt.decode_strings(b"a", marker=256), ValueError, "does not fit"),
        (lambda: bwt.decode_strings("banana"), ValueError, "no end marker"),
        (lambda: bwt.decode_strings(np.ones(1, int)), TypeError, "integer marker"),
    ],
)
def test_errors_name_the_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and RLIMIT_AS")
@pytest.mark.parametrize("call", ["encode(data)", "decode(data, len(data))"])
def test_a_lack_of_memory_is_an_exception(call):
    script = f"""
import resource, rondel
data = bytes(50_000_000)
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 100_000_000, -1))
rondel.bwt.{call}
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "MemoryError: out of memory" in done.stderr
