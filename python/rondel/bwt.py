"""The Burrows–Wheeler transform and its inverse, for bytes, integers and strings.

Results have the type of the input. Contiguous bytes and arrays are read in place, without
the GIL, so no other thread may change them during a call. Every inverse raises `ValueError`
if no text has the column that it is given.

>>> encode(b"banana")
(b'annbaa', 4)
>>> decode(b"nnbaaa", 3, cyclic=True)
b'banana'
>>> decode_strings("GC$$GGAA")
['AGG', 'AGC']
"""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any, SupportsIndex, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from rondel import _native, _symbols
from rondel._integers import integer

__all__ = ["decode", "decode_strings", "encode", "encode_strings"]

_Symbols = TypeVar("_Symbols", bytes, bytearray, list[int], NDArray[Any])
_String = TypeVar("_String", str, bytes, list[int], NDArray[Any])


def encode(text: _Symbols, cyclic: bool = False) -> tuple[_Symbols, int]:
    """The column and index of bytes, or of an array of integers from 0 to 2**32 - 1. O(n).

    The text gets an end marker, which is removed from row `index` of the column, as in
    libsais. With `cyclic=True` there is none, and `index` is the text's row, as in bzip2.
    """
    values = _symbols.integers("text", text)
    column, index = _native.encode(_symbols.unsigned("text", values), cyclic)
    return _symbols.like(text, values.dtype, column), index


def decode(
    column: _Symbols, index: SupportsIndex, cyclic: bool = False, threads: int | None = None
) -> _Symbols:
    """The text that `encode` turns into `column` and `index`. O(n), by default on every core."""
    values = _symbols.integers("column", column)
    text = _native.decode(_symbols.unsigned("column", values), index, cyclic, threads)
    return cast(_Symbols, _symbols.like(column, values.dtype, text))


def encode_strings(
    strings: Iterable[_String], marker: str | bytes | int = "$", alphabet: str | bytes | None = None
) -> _String:
    """The column of some strings, with a marker in place for each, as in ropebwt3. O(n).

    The strings are all str, all bytes, or all integer arrays with an integer `marker`. None
    may hold the marker, which sorts first. Characters sort as `alphabet` lists them, such as
    "ACGTN", or else by value.
    """
    if isinstance(strings, str | bytes):
        raise TypeError("strings is a single string; expected a list of them")
    given: list[Any] = list(strings)
    if not isinstance(marker, str | bytes):
        return cast(_String, _encode_arrays(given, _integer_marker(marker, alphabet)))
    binary = isinstance(given[0] if given else marker, bytes)
    for index, string in enumerate(given):
        if not isinstance(string, bytes if binary else str):
            raise TypeError(
                f"string {index} has the type {type(string).__name__};"
                " expected all str, all bytes, or arrays with an integer marker"
            )
    texts = [string.decode("latin-1") for string in given] if binary else given
    column = _native.encode_text(texts, *_characters(marker, alphabet, binary))
    return cast(_String, column.encode("latin-1") if binary else column)


def decode_strings(
    column: _String,
    marker: str | bytes | int = "$",
    alphabet: str | bytes | None = None,
    threads: int | None = None,
) -> list[_String]:
    """The strings that `encode_strings` turns into `column`. O(n), by default on every core."""
    if not isinstance(marker, str | bytes):
        return _decode_arrays(column, _integer_marker(marker, alphabet), threads)
    if not isinstance(column, str | bytes):
        raise TypeError(
            f"column has the type {type(column).__name__};"
            " expected a str, bytes, or an array with an integer marker"
        )
    end, order = _characters(marker, alphabet, isinstance(column, bytes))
    if isinstance(column, str):
        return _native.decode_text(column, end, order, threads).split(end)[:-1]
    text = _native.decode_text(column.decode("latin-1"), end, order, threads)
    return text.encode("latin-1").split(end.encode("latin-1"))[:-1]


def _characters(
    marker: str | bytes, alphabet: str | bytes | None, binary: bool
) -> tuple[str, str | None]:
    """The marker and the alphabet as text, in which a byte is the character of its value."""
    marker = marker.decode("latin-1") if isinstance(marker, bytes) else marker
    if len(marker) != 1 or (binary and ord(marker) > 255):
        raise ValueError(f"marker is {marker!r}; expected one {'byte' if binary else 'character'}")
    return marker, alphabet.decode("latin-1") if isinstance(alphabet, bytes) else alphabet


def _integer_marker(marker: int, alphabet: object) -> int:
    if alphabet is not None:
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


def _decode_arrays(column: Any, marker: int, threads: int | None) -> list[Any]:
    values = _symbols.integers("column", column)
    text = _native.decode_marked(_symbols.unsigned("column", values), marker, threads)
    ends = [-1, *np.flatnonzero(text == marker).tolist()]
    strings = _symbols.like(column, values.dtype, text)
    return [strings[before + 1 : end] for before, end in pairwise(ends)]
