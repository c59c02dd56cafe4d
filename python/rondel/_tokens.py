"""Token files as a data set of windows."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import Any, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from rondel._files import Path, open_all
from rondel._integers import integer, position
from rondel._native import TokenFile


class _File(NamedTuple):
    """What a pickle keeps of a file. Pickles name this class, so its fields must stay."""

    path: str
    # The bytes before the first token, and in all.
    offset: int
    size: int
    # Of its content. The oldest pickles have a number here.
    sample: str | int = 0


class Tokens:
    """Windows of `length` tokens, as arrays, over any files that `Documents` reads.

    Windows do not overlap, and none crosses a file: the last tokens of a file are left out if they
    are too few. Files are mapped, and a pickle holds no token.
    """

    __module__ = "rondel"

    def __init__(
        self, paths: Path | Iterable[Path], dtype: DTypeLike | None, length: SupportsIndex
    ) -> None:
        self.length = integer("length", length, 1, 2**62)
        files = open_all(paths, dtype)
        self.dtype = np.dtype(files[0].dtype)
        self._opened = dict(enumerate(files))
        self._files = [self._describe(file) for file in files]
        self._starts = list(accumulate((it.tokens // self.length for it in files), initial=0))

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self._files]

    @property
    def sample(self) -> str:
        """A cheap sample of the tokens, by which a saved state knows them."""
        return TokenFile.sample_all([self._open(at).sample for at in range(len(self._files))])

    @property
    def has_masks(self) -> bool:
        """Whether a file comes with a mask for its labels, which windows cannot carry."""
        return any(self._open(at).has_mask for at in range(len(self._files)))

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, window: SupportsIndex) -> NDArray[Any]:
        number = position("window", window, len(self))
        at = bisect_right(self._starts, number) - 1
        start = (number - self._starts[at]) * self.length
        stored = self._open(at).read(start, start + self.length)
        return np.frombuffer(stored, self.dtype).astype(self.dtype.newbyteorder("="))

    def _describe(self, file: TokenFile) -> _File:
        offset = file.size - file.tokens * self.dtype.itemsize
        return _File(file.path, offset, file.size, file.sample)

    def _open(self, at: int) -> TokenFile:
        """After a pickle, a file is opened when it is first read, and must be as it was."""
        if at not in self._opened:
            had, file = self._files[at], TokenFile.reopen(self._files[at].path, self.dtype.str)
            if had.size != file.size:
                raise ValueError(f"{had.path} had {had.size} bytes, but now has {file.size}")
            if had.offset != self._describe(file).offset:
                raise ValueError(
                    f"{had.path} has a header that was read as tokens when these windows were"
                    " pickled; make them anew"
                )
            if isinstance(had.sample, str) and had.sample != file.sample:
                raise ValueError(f"{had.path} has changed since its windows were pickled")
            self._opened[at] = file
        return self._opened[at]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_opened": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _opened={})

    def __repr__(self) -> str:
        files = f"<{len(self._files)} files, {len(self)} windows>"
        return f"Tokens({files}, dtype={str(self.dtype)!r}, length={self.length})"
