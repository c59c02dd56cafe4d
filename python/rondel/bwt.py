"""The Burrows–Wheeler transform and its inverse, for bytes, integers and strings.

Results have the type of the input. The work is done without the GIL, on a copy of any input that
another thread could change. Every inverse raises `ValueError` if no text has the column.

>>> encode(b"banana")
(b'annbaa', 4)
>>> decode(b"nnbaaa", 3, cyclic=True)
b'banana'
>>> decode_strings("GC$$GGAA")
['AGG', 'AGC']
"""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any, SupportsIndex, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from rondel import _native, _symbols
from rondel._integers import integer
from rondel._native import Index

__all__ = ["Index", "decode", "decode_strings", "dumps", "encode", "encode_strings", "loads"]

_Symbols = TypeVar("_Symbols", str, bytes, bytearray, list[int], NDArray[Any])
_String = TypeVar("_String", str, bytes, list[int], NDArray[Any])


def encode(
    text: _Symbols, cyclic: bool = False, *, alphabet: str | None = None, dna: bool = False
) -> tuple[_Symbols, int]:
    """The column and index of bytes, or of an array of integers from 0 to 2**32 - 1. O(n).

    The text gets an end marker, which is removed from row `index` of the column, as in
    libsais. With `cyclic=True` there is none, and `index` is the text's row, as in bzip2.
    It may then be a str too, with an `alphabet` or `dna` as for `encode_strings`.
    """
    if (order := _cyclic_order(text, cyclic, alphabet, dna)) and isinstance(text, str):
        return order.encode_cyclic(text)
    values = _symbols.integers("text", text)
    symbols = _symbols.unsigned("text", values, copy=not isinstance(text, bytes))
    column, index = _native.encode(symbols, cyclic)
    return _symbols.like(text, values.dtype, column), index


def decode(
    column: _Symbols,
    index: SupportsIndex,
    cyclic: bool = False,
    threads: int | None = None,
    *,
    alphabet: str | None = None,
    dna: bool = False,
) -> _Symbols:
    """The text that `encode` turns into `column` and `index`. O(n), by default on every core."""
    if (order := _cyclic_order(column, cyclic, alphabet, dna)) and isinstance(column, str):
        return order.decode(column, integer("index", index, 0, 2**64 - 1), threads)
    values = _symbols.integers("column", column)
    data = _symbols.unsigned("column", values)
    _native.decode(data, index, cyclic, threads)
    return cast(_Symbols, _symbols.like(column, values.dtype, data))


def encode_strings(
    strings: Iterable[_String],
    marker: str | bytes | int = "$",
    alphabet: str | bytes | None = None,
    *,
    dna: bool = False,
    by_code_point: bool = False,
) -> _String:
    """The column of some strings, with a marker in place for each, as in ropebwt3. O(n).

    The strings are all str, all bytes, or all integer arrays with an integer `marker`. A str or
    bytes may end with the marker, and no string may hold it elsewhere. The marker sorts first and
    the characters by value, unless one of these gives another order:

    - `alphabet` lists the characters, and the marker if that is not first.
    - `dna=True` is ropebwt's "ACGTN". It also raises lower case, and makes other letters N.
    - `by_code_point=True` sorts the marker by its value too, as `sorted` would.
    """
    if isinstance(strings, str | bytes):
        raise TypeError("strings is a single string; expected a list of them")
    if isinstance(strings, Mapping):
        raise TypeError("strings is a mapping; pass its values() or its keys()")
    given: list[Any] = list(strings)
    if not isinstance(marker, str | bytes):
        number = _integer_marker(marker, alphabet, dna, by_code_point)
        return cast(_String, _encode_arrays(given, number))
    binary = isinstance(given[0] if given else marker, bytes)
    for index, string in enumerate(given):
        if not isinstance(string, bytes if binary else str):
            raise TypeError(
                f"string {index} has the type {type(string).__name__};"
                " expected all str, all bytes, or arrays with an integer marker"
            )
    end = _character(marker, binary)
    order = _native.Alphabet(end, _text(alphabet), dna, by_code_point)
    column = order.encode(_text(string).removesuffix(end) for string in given)
    return cast(_String, column.encode("latin-1") if binary else column)


def decode_strings(
    column: _String,
    marker: str | bytes | int = "$",
    alphabet: str | bytes | None = None,
    threads: int | None = None,
    *,
    dna: bool = False,
    by_code_point: bool = False,
    keep_marker: bool = False,
) -> list[_String]:
    """The strings that `encode_strings` turns into `column`. O(n), by default on every core.

    A column does not record its order, so give the one that it was made with.
    With `keep_marker=True`, each string ends with the marker.
    """
    if not isinstance(marker, str | bytes):
        number = _integer_marker(marker, alphabet, dna, by_code_point)
        return _decode_arrays(column, number, threads, keep_marker)
    if not isinstance(column, str | bytes):
        raise TypeError(
            f"column has the type {type(column).__name__};"
            " expected a str, bytes, or an array with an integer marker"
        )
    end = _character(marker, isinstance(column, bytes))
    order = _native.Alphabet(end, _text(alphabet), dna, by_code_point)
    text = order.decode(_text(column), None, threads)
    strings = [string + end * keep_marker for string in text.split(end)[:-1]]
    return strings if isinstance(column, str) else [one.encode("latin-1") for one in strings]


def dumps(text: bytes | NDArray[Any], cyclic: bool = False) -> bytes:
    """The checksummed file that `rondel bwt encode` writes, for bytes or an array of integers.

    Its symbols are as wide as the array's, but at most 32 bits.
    """
    values = _symbols.unsigned("text", _symbols.integers("text", text))
    width = min(values.itemsize, 4)
    return _native.dumps(values.astype(f"<u{width}", copy=False).tobytes(), width, cyclic)


def loads(data: bytes, threads: int | None = None) -> bytes | NDArray[Any]:
    """The text in such a file: bytes, or an array of `uint16` or `uint32`."""
    text, width = _native.loads(bytes(memoryview(data)), threads)
    return text if width == 1 else np.frombuffer(text, f"<u{width}").astype(f"u{width}")


def _text(string: Any) -> Any:
    """Bytes as text, in which a byte is the character of its value."""
    return string.decode("latin-1") if isinstance(string, bytes) else string


def _character(marker: str | bytes, binary: bool) -> str:
    end: str = _text(marker)
    if len(end) != 1 or (binary and ord(end) > 255):
        raise ValueError(f"marker is {end!r}; expected one {'byte' if binary else 'character'}")
    return end


def _cyclic_order(
    text: object, cyclic: bool, alphabet: str | None, dna: bool
) -> _native.Alphabet | None:
    """The order of a cyclic str. Anything else sorts by value, and gets `None`."""
    if cyclic and isinstance(text, str):
        # There is no marker, so one that is listed anyway stands in for it.
        return _native.Alphabet(alphabet[0] if alphabet else "$", alphabet, dna, False)
    if alphabet is not None or dna:
        raise ValueError("an alphabet is for a str with cyclic=True; other symbols sort by value")
    return None


def _integer_marker(marker: int, alphabet: object, dna: bool, by_code_point: bool) -> int:
    if alphabet is not None or dna or by_code_point:
        raise ValueError("an alphabet is for characters; with an integer marker, values sort as is")
    return integer("marker", marker, 0, _symbols.LARGEST)


def _encode_arrays(strings: list[Any], marker: int) -> Any:
    arrays = [_symbols.integers(f"string {index}", data) for index, data in enumerate(strings)]
    dtype = arrays[0].dtype if arrays else np.dtype(np.uint32)
    for index, values in enumerate(arrays):
        if values.dtype != dtype:
            raise TypeError(f"string {index} holds {values.dtype}, but string 0 holds {dtype}")
    end = np.array([integer("marker", marker, 0, np.iinfo(dtype).max)], dtype)
    text = np.concatenate([end[:0], *(part for values in arrays for part in (values, end))])
    if np.count_nonzero(text == end) > len(arrays):
        index = next(index for index, values in enumerate(arrays) if marker in values)
        raise ValueError(f"string {index} holds the marker, {marker}")
    column = _native.encode_marked(_symbols.unsigned("a string", text), marker)
    return _symbols.like(strings[0] if strings else text, dtype, column)


def _decode_arrays(column: Any, marker: int, threads: int | None, keep: bool) -> list[Any]:
    values = _symbols.integers("column", column)
    text = _symbols.unsigned("column", values)
    _native.decode_marked(text, marker, threads)
    ends = [-1, *np.flatnonzero(text == marker).tolist()]
    strings = _symbols.like(column, values.dtype, text)
    return [strings[before + 1 : end + keep] for before, end in pairwise(ends)]
