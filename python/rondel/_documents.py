"""Token files as a data set of documents."""

import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from rondel._files import Path, open_all
from rondel._integers import integer, position
from rondel._native import Corpus, TokenFile


class Documents:
    """The documents in files of Megatron, datatrove, llm.c, Dolma or NumPy, or of bare tokens.

    `paths` may have folders and patterns, which stand for their files of tokens, in byte order.
    A file with no index needs `eos`, which ends a document, or `bos`, which starts one. One that
    does not give its type needs `dtype`. With a `cache` folder, later processes scan nothing.

    Files are mapped, and a pickle holds their paths. One whose content changes is a `ValueError` at
    the next read, but one that is cut short *during* a read kills the process with a bus error.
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
        eos = None if eos is None else integer("eos", eos, 0, 2**64 - 1)
        bos = None if bos is None else integer("bos", bos, 0, 2**64 - 1)
        self._cache = None if cache is None else os.path.abspath(cache)
        self.corpus = Corpus(open_all(paths, dtype), eos, bos, self._cache)

    @property
    def paths(self) -> list[str]:
        """The files that hold the tokens."""
        return [file.path for file in self.corpus.files]

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self.corpus.files[0].dtype)

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        """Each document's number of tokens."""
        lengths = self.corpus.lengths()
        lengths.flags.writeable = False
        return lengths

    def __len__(self) -> int:
        return len(self.corpus)

    def __getitem__(self, document: SupportsIndex) -> NDArray[Any]:
        stored = self.corpus.read(position("document", document, len(self)))
        return np.frombuffer(stored, self.dtype).astype(self.dtype.newbyteorder("="))

    def __getitems__(self, documents: Sequence[SupportsIndex]) -> list[NDArray[Any]]:
        return [self[document] for document in documents]

    def locate(self, document: SupportsIndex) -> tuple[str, int, int]:
        """A document's file, and its start and stop among that file's tokens."""
        return self.corpus.locate(position("document", document, len(self)))

    def __getstate__(self) -> dict[str, Any]:
        eos, bos = self.corpus.separators
        state = {"paths": self.paths, "dtype": self.dtype.str, "eos": eos, "bos": bos}
        content = {"digest": self.corpus.digest, "sample": self.corpus.sample}
        return state | content | {"cache": self._cache}

    def __setstate__(self, state: dict[str, Any]) -> None:
        files = [TokenFile.reopen(path, state["dtype"]) for path in state["paths"]]
        self._cache = state["cache"]
        self.corpus = corpus = Corpus(files, state["eos"], state["bos"], self._cache)
        if corpus.digest != state["digest"] or corpus.sample != state.get("sample", corpus.sample):
            more = ", or a file after it," * (len(files) > 1)
            raise ValueError(f"{self.paths[0]}{more} has changed since its documents were pickled")

    def __repr__(self) -> str:
        files = f"<{len(self.paths)} files, {len(self)} documents>"
        return f"Documents({files}, dtype={str(self.dtype)!r})"


def documents_of(corpus: Corpus, cache: str | None) -> Documents:
    """Those of files that are open already."""
    documents = Documents.__new__(Documents)
    documents.corpus, documents._cache = corpus, cache
    return documents
