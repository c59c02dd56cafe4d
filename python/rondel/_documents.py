"""Token files as a data set of documents."""

import hashlib
import os
import warnings
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from rondel._files import Path, open_all
from rondel._integers import integer, position
from rondel._native import Corpus

# Documents whose lengths are held at once, for a digest.
_STRETCH = 1 << 20


def digest_of(stretches: Iterable[NDArray[Any]]) -> str:
    """SHA-256 of some lengths as little-endian words. Stored states hold it, so it is fixed."""
    digest = hashlib.sha256()
    for lengths in stretches:
        digest.update(np.ascontiguousarray(lengths, "<i8").data)
    return digest.hexdigest()


class Documents:
    """The documents in files of Megatron, datatrove, llm.c, Dolma or NumPy, or of bare tokens.

    A file with no index needs `eos`, which ends a document, or `bos`, which starts one. One that
    does not give its type needs `dtype`. With a `cache` folder, later processes scan nothing.

    Files are mapped, and a pickle holds their paths. One that changes is a `ValueError` at the next
    read, but one that is cut short *during* a read kills the process with a bus error.
    """

    __module__ = "rondel"

    def __init__(
        self,
        paths: Path | Iterable[Path],
        dtype: DTypeLike | None = None,
        *,
        eos: SupportsIndex | None = None,
        bos: SupportsIndex | None = None,
        cache: Path | None = None,
    ) -> None:
        if eos is not None and bos is not None:
            raise ValueError("eos and bos are both given; expected the one that parts documents")
        self._eos = None if eos is None else integer("eos", eos, 0, 2**64 - 1)
        self._bos = None if bos is None else integer("bos", bos, 0, 2**64 - 1)
        self._cache = None if cache is None else os.path.abspath(cache)
        self._open(paths, dtype)
        for doubt in self._corpus.doubts:
            warnings.warn(doubt, stacklevel=2)

    def _open(self, paths: Path | Iterable[Path], dtype: DTypeLike | None) -> None:
        self._files = open_all(paths, dtype)
        self._corpus = Corpus(self._files, self._eos, self._bos, self._cache)

    @property
    def paths(self) -> list[str]:
        """The files that hold the tokens."""
        return [file.path for file in self._files]

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self._files[0].dtype)

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        """Each document's number of tokens."""
        lengths = self._corpus.lengths(0, len(self))
        lengths.flags.writeable = False
        return lengths

    def __len__(self) -> int:
        return len(self._corpus)

    def __getitem__(self, document: SupportsIndex) -> NDArray[Any]:
        number = position("document", document, len(self))
        stored = self._corpus.read(number)
        return np.frombuffer(stored, self.dtype).astype(self.dtype.newbyteorder("="))

    def __getitems__(self, documents: Sequence[SupportsIndex]) -> list[NDArray[Any]]:
        return [self[document] for document in documents]

    def locate(self, document: SupportsIndex) -> tuple[str, int, int]:
        """A document's file, and its start and stop among that file's tokens."""
        file, start, stop = self._corpus.locate(position("document", document, len(self)))
        return self._files[file].path, start, stop

    @cached_property
    def _digest(self) -> str:
        starts = range(0, len(self), _STRETCH)
        return digest_of(self._corpus.lengths(at, min(at + _STRETCH, len(self))) for at in starts)

    def __getstate__(self) -> dict[str, Any]:
        state = {"paths": self.paths, "dtype": self.dtype.str, "digest": self._digest}
        return state | {"eos": self._eos, "bos": self._bos, "cache": self._cache}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._eos, self._bos, self._cache = state["eos"], state["bos"], state["cache"]
        self._open(state["paths"], state["dtype"])
        if self._digest != state["digest"]:
            more = ", or a file after it," * (len(self._files) > 1)
            raise ValueError(f"{self.paths[0]}{more} has changed since its documents were pickled")

    def __repr__(self) -> str:
        files = f"<{len(self._files)} files, {len(self)} documents>"
        return f"Documents({files}, dtype={str(self.dtype)!r})"
