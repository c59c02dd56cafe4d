"""Which pieces of which documents fill each row."""

import sys
from collections.abc import Iterator
from typing import Any, Literal, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rondel import _native
from rondel._integers import integer, position

Method = Literal["best-fit", "concatenate"]
Long = Literal["split", "truncate", "drop"]


class Packing:
    """Packs documents into rows of `length` tokens, from nothing but their `lengths`.

    A row is a list of `(document, start, stop)`. `"best-fit"` puts the longest piece first, into
    the row with the least room for it. A document longer than a row is cut up (`"split"`), cut
    short (`"truncate"`) or left out (`"drop"`). `"concatenate"` cuts wherever a row is full.

    >>> packing = Packing([3, 11, 5, 2], 8)
    >>> list(packing)
    [[(1, 0, 8)], [(2, 0, 5), (0, 0, 3)], [(1, 8, 11), (3, 0, 2)]]
    >>> packing.tokens, packing.padding, packing.rows_of(1)
    (21, 3, [0, 2])
    """

    __module__ = "rondel"

    def __init__(
        self,
        lengths: ArrayLike,
        length: SupportsIndex,
        *,
        method: Method = "best-fit",
        long: Long | None = None,
    ) -> None:
        self._pack(lengths, length, method, long)

    def _pack(self, lengths: Any, length: SupportsIndex, method: Method, long: Long | None) -> None:
        self.length = integer("length", length, 1, sys.maxsize)
        self.method, self.long = method, long or "split"
        given = lengths if isinstance(lengths, _native.Parts) else _unsigned(lengths)
        self._rows = _native.Packing(given, self.length, method, long)

    @property
    def tokens(self) -> int:
        """The tokens in rows."""
        return self._rows.tokens

    @property
    def padding(self) -> int:
        """The places in rows that hold no token."""
        return self._rows.padding

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, row: SupportsIndex) -> list[tuple[int, int, int]]:
        return self._rows.row(position("row", row, len(self._rows)))

    def __iter__(self) -> Iterator[list[tuple[int, int, int]]]:
        return map(self._rows.row, range(len(self)))

    def rows_of(self, document: SupportsIndex) -> list[int]:
        """The rows that hold a document's pieces, in the document's order."""
        return self._rows.rows_of(position("document", document, self._rows.documents))

    def __getstate__(self) -> dict[str, Any]:
        """The tokens that each document keeps give the same rows, and mostly fit two bytes."""
        lengths: Any = self._rows.parts
        if lengths is None:
            kept = self._rows.kept()
            lengths = kept.astype(np.min_scalar_type(kept.max(initial=0)))
        return {"lengths": lengths, "length": self.length, "method": self.method, "long": self.long}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._pack(state["lengths"], state["length"], state["method"], stored_long(state))

    def __repr__(self) -> str:
        sizes = f"<{self._rows.documents} documents, {len(self)} rows>"
        return f"Packing({sizes}, {self.length}, method={self.method!r}, long={self.long!r})"


def packing_of(rows: _native.Rows) -> Packing:
    """That of a source which is packed already."""
    packing = Packing.__new__(Packing)
    packing.length, packing.method, packing.long = rows.rule
    packing._rows = rows.packing
    return packing


def stored_long(state: dict[str, Any]) -> Any:
    """A pickle may have a `long` beside concatenation, on which it had no effect."""
    return state["long"] if state["method"] == "best-fit" else None


def _unsigned(lengths: ArrayLike) -> NDArray[Any]:
    """Some lengths as words of 32 or 64 bits, with no copy if they already are."""
    array = np.asarray(lengths)
    if array.size and array.dtype.kind not in "iu":
        raise TypeError(f"lengths holds {array.dtype}; expected integers below 2**63")
    if array.ndim != 1:
        raise ValueError(f"lengths has {array.ndim} dimensions; expected 1")
    if array.dtype.kind == "i" and array.min(initial=0) < 0:
        at = int(np.argmax(array < 0))
        raise ValueError(f"the length of document {at} is {array[at]}; expected 0 or more")
    size = 8 if array.itemsize == 8 else 4
    kind = array.dtype.kind if array.size else "u"
    return np.require(array, f"{kind}{size}", ["C", "A"]).view(f"u{size}")
