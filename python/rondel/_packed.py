"""Documents as a data set of rows of one length."""

import os
import sys
from collections.abc import Container, Sequence
from functools import cached_property
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from rondel._documents import Documents
from rondel._files import Path
from rondel._integers import integer
from rondel._masks import IGNORED
from rondel._native import Rows, held_out
from rondel._packing import Long, Method, packing_of, stored_long
from rondel._sources import Reader, Unread, reader_of

Row = dict[str, NDArray[np.int64]]


class Packed:
    """The rows of a `Packing`, with their tokens. Nothing is stored, and any row can be read.

    `source` is `Documents`, a sequence of token sequences, or a data set whose rows have
    `input_ids` and perhaps `labels` or masks. A long document is split, unless it has a mask: then
    `long` must choose. `holdout` is a number of documents, or a share such as "1%", which go into
    `held_out` instead. With a `cache` folder, later processes map the order.

    `position_ids` start at 0 in each piece and in the padding. `labels` are unshifted, with -100 on
    the first token of each piece and on the padding, and wherever the source masks a token. With
    `isolate=False`, positions run on through the row, and a piece's first token keeps its label.

    >>> row = Packed([[5, 6], [7, 8, 9]], 6)[0]
    >>> for name, values in row.items():
    ...     print(name, values.tolist())
    input_ids [7, 8, 9, 5, 6, 0]
    labels [-100, 8, 9, -100, 6, -100]
    position_ids [0, 1, 2, 0, 1, 0]
    """

    __module__ = "rondel"

    def __init__(
        self,
        source: Any,
        length: SupportsIndex,
        *,
        method: Method = "best-fit",
        long: Long | None = None,
        pad: SupportsIndex = 0,
        cache: Path | None = None,
        isolate: bool = True,
        holdout: str | float | None = None,
    ) -> None:
        if not isinstance(isolate, bool | np.bool_):
            raise TypeError(f"isolate is {isolate!r}; expected True or False")
        length, pad = (
            integer("length", length, 1, sys.maxsize),
            integer("pad", pad, -(2**63), 2**63 - 1),
        )
        folder = None if cache is None else os.path.abspath(cache)
        reader = reader_of(_whole(source))
        held = 0 if holdout is None else held_out(str(holdout), len(reader))
        if isinstance(source, Unread):
            if holdout is not None and held != source.holdout:
                raise ValueError(
                    f"the earlier run held out {source.holdout} documents, and this one keeps"
                    " those; leave out holdout"
                )
            held = source.holdout
        chosen = source.parts if isinstance(source, Unread) else held
        rows = Rows(reader, length, method, long, pad, folder, chosen, False)
        self._adopt(source, reader, rows, bool(isolate), held)

    def _adopt(self, source: Any, reader: Reader, rows: Rows, isolate: bool, holdout: int) -> None:
        self.source, self.isolate, self.holdout = source, isolate, holdout
        self._reader, self.rows, self._pad, self._is_held_out = reader, rows, rows.pad, False
        self.packing = packing_of(rows)

    @cached_property
    def held_out(self) -> "Packed":
        """The rows of the documents that `holdout` chose. They keep their numbers."""
        if self._is_held_out:
            raise ValueError("these are the held-out rows already")
        rows = self.rows.held_out(self.holdout)
        other = packed_of(_whole(self.source), self._reader, rows, self.isolate, self.holdout)
        other._is_held_out = True
        return other

    def __len__(self) -> int:
        return len(self.packing)

    def __getitem__(self, row: SupportsIndex) -> Row:
        pieces, length = self.packing[row], self.packing.length
        tokens, labels, positions = (np.empty(length, np.int64) for _ in range(3))
        self._reader.fill(pieces, tokens, labels)
        at, counting = 0, self._counting
        if self.isolate:
            for _, start, stop in pieces:
                labels[at] = IGNORED
                positions[at : at + stop - start] = counting[: stop - start]
                at += stop - start
            positions[at:] = counting[: length - at]
        else:
            at, positions[:] = sum(stop - start for _, start, stop in pieces), counting
        if at < length:
            tokens[at:], labels[at:] = self._pad, IGNORED
        return {"input_ids": tokens, "labels": labels, "position_ids": positions}

    def __getitems__(self, rows: Sequence[SupportsIndex]) -> list[Row]:
        return [self[row] for row in rows]

    def blank(self, row: int, arrays: Row, documents: Container[int]) -> None:
        """Turns some documents' tokens into padding, in the `arrays` that were read for a row."""
        at = 0
        for document, start, stop in self.packing[row]:
            place = slice(at, at := at + stop - start)
            if document in documents:
                arrays["input_ids"][place], arrays["labels"][place] = self._pad, IGNORED

    def path_of(self, document: int) -> str | None:
        """A document's file, if the source is `Documents`."""
        source = _whole(self.source)
        return source.locate(document)[0] if isinstance(source, Documents) else None

    def left(self, parts: Any) -> Unread:
        """Some parts of its documents, as a source."""
        return Unread(_whole(self.source), parts, self.holdout)

    @cached_property
    def identity(self) -> tuple[str | None, str | None, list[str]]:
        """What a saved state knows it by: a digest of its rows, and a sample of its tokens."""
        return self.rows.identity()

    @cached_property
    def _counting(self) -> NDArray[np.int64]:
        return np.arange(self.packing.length, dtype=np.int64)

    def __getstate__(self) -> dict[str, Any]:
        length, method, long = self.rows.rule
        return {
            "source": self.source,
            "length": length,
            "method": method,
            "long": long,
            "pad": self._pad,
            "cache": self.rows.cache,
            "isolate": self.isolate,
            "holdout": self.holdout,
            "is_held_out": self._is_held_out,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        source, held, side = (
            state["source"],
            state.get("holdout", 0),
            state.get("is_held_out", False),
        )
        reader, chosen = (
            reader_of(_whole(source)),
            source.parts if isinstance(source, Unread) else held,
        )
        rule = state["length"], state["method"], stored_long(state)
        rows = Rows(reader, *rule, state["pad"], state["cache"], chosen, side)
        self._adopt(source, reader, rows, state.get("isolate", True), held)
        self._is_held_out = side

    def __repr__(self) -> str:
        return f"Packed(<{len(self)} rows of {self.packing.length}>, <digest {self.identity[0]}>)"


def packed_of(source: Any, reader: Reader, rows: Rows, isolate: bool, holdout: int) -> Packed:
    """That of a source which is packed already."""
    packed = Packed.__new__(Packed)
    packed._adopt(source, reader, rows, isolate, holdout)
    return packed


def _whole(source: Any) -> Any:
    return source.source if isinstance(source, Unread) else source
