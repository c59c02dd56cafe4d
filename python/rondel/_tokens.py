"""Token files as a data set of windows."""

import mmap
import os
from bisect import bisect_right
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from rondel._integers import integer

_Path = str | os.PathLike[str]


class _File(NamedTuple):
    path: str
    # The bytes before the first token, and in all.
    offset: int
    size: int
    # Tells a file from another that has taken its name.
    changed: int


class Tokens:
    """Windows of `length` tokens over `.npy` or bare files of `dtype`, as arrays.

    Windows do not overlap, and none crosses a file: the last tokens of a file are left out if they
    are too few. Files are mapped when they are first read, and a pickle holds no token.
    """

    __module__ = "rondel"

    def __init__(
        self, paths: _Path | Iterable[_Path], dtype: DTypeLike, length: SupportsIndex
    ) -> None:
        if isinstance(paths, set | frozenset):
            raise TypeError("paths is a set, whose order changes between runs; sort it")
        given = [paths] if isinstance(paths, str | os.PathLike) else paths
        self.dtype, self.length = np.dtype(dtype), integer("length", length, 1, 2**62)
        if self.dtype.kind not in "iu":
            raise TypeError(f"dtype is {self.dtype}; expected a type of integers")
        self._files = [_inspect(os.path.abspath(path), self.dtype) for path in given]
        if not self._files:
            raise ValueError("there are no paths; expected at least one file of tokens")
        window = self.length * self.dtype.itemsize
        counts = ((file.size - file.offset) // window for file in self._files)
        self._starts = list(accumulate(counts, initial=0))

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self._files]

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, window: SupportsIndex) -> NDArray[Any]:
        number = window.__index__()
        if not -len(self) <= number < len(self):
            raise IndexError(f"window {number} is outside a data set of {len(self)}")
        number %= len(self)
        at = bisect_right(self._starts, number) - 1
        file, skipped = self._files[at], (number - self._starts[at]) * self.length
        start = file.offset + skipped * self.dtype.itemsize
        tokens = np.frombuffer(_mapped(file), self.dtype, self.length, start)
        return tokens.astype(self.dtype.newbyteorder("="))

    def __repr__(self) -> str:
        files = f"<{len(self._files)} files, {len(self)} windows>"
        return f"Tokens({files}, dtype={str(self.dtype)!r}, length={self.length})"


def _inspect(path: str, dtype: np.dtype[Any]) -> _File:
    """A file is known by its first bytes, for some tools give bare tokens the name `.npy`."""
    with open(path, "rb") as file:
        status, is_npy = os.fstat(file.fileno()), file.read(6) == np.lib.format.MAGIC_PREFIX
    offset = 0
    if is_npy:
        array = np.load(path, mmap_mode="r")
        if array.dtype != dtype or not array.flags.c_contiguous:
            layout = "" if array.flags.c_contiguous else " in Fortran order"
            raise ValueError(f"{path} holds {array.dtype}{layout}; expected {dtype}")
        offset = status.st_size - array.nbytes
        if array.size and offset != array.offset:
            raise ValueError(f"{path} goes on after its array")
    elif status.st_size % dtype.itemsize:
        raise ValueError(f"{path} has {status.st_size} bytes; expected whole tokens of {dtype}")
    return _File(path, offset, status.st_size, status.st_mtime_ns)


def _map(file: _File) -> mmap.mmap:
    with open(file.path, "rb") as opened:
        if (size := os.fstat(opened.fileno()).st_size) != file.size:
            raise ValueError(f"{file.path} had {file.size} bytes, but now has {size}")
        return mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ)


# Each map holds a descriptor, and a process may have only so many.
_mapped = lru_cache(maxsize=200)(_map)
