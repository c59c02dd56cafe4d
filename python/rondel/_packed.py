"""Documents as a data set of rows of one length."""

import hashlib
import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from rondel import _sources
from rondel._files import Path
from rondel._integers import integer
from rondel._packing import Long, Method, Packing

# The label that a loss ignores.
_IGNORED = -100


class Packed:
    """The rows of a `Packing`, with their tokens. Nothing is stored, and any row can be read.

    `source` is `Documents`, a sequence of token sequences, or a data set whose rows have
    `input_ids` and perhaps `labels`. With a `cache` folder, later processes map the order.

    `position_ids` start at 0 in each piece and in the padding. `labels` are unshifted, with -100 on
    the first token of each piece and on the padding, and wherever the source's own labels have it.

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
        long: Long = "split",
        pad: SupportsIndex = 0,
        cache: Path | None = None,
    ) -> None:
        self.source, self._pad = source, integer("pad", pad, -(2**63), 2**63 - 1)
        self._cache = None if cache is None else os.path.abspath(cache)
        self._reader = _sources.of(source)
        entry = None if self._cache is None else (self._cache, self._reader.key)
        self.packing = Packing.__new__(Packing)._pack(
            self._reader.lengths, length, method, long, entry
        )

    def __len__(self) -> int:
        return len(self.packing)

    def __getitem__(self, row: SupportsIndex) -> dict[str, NDArray[np.int64]]:
        pieces, length = self.packing[row], self.packing.length
        tokens, labels, positions = (np.empty(length, np.int64) for _ in range(3))
        self._reader.fill(pieces, tokens, labels)
        at, counting = 0, self._counting
        for _, start, stop in pieces:
            labels[at] = _IGNORED
            positions[at : at + stop - start] = counting[: stop - start]
            at += stop - start
        if at < length:
            tokens[at:], labels[at:], positions[at:] = self._pad, _IGNORED, counting[: length - at]
        return {"input_ids": tokens, "labels": labels, "position_ids": positions}

    def __getitems__(self, rows: Sequence[SupportsIndex]) -> list[dict[str, NDArray[np.int64]]]:
        return [self[row] for row in rows]

    @cached_property
    def _counting(self) -> NDArray[np.int64]:
        return np.arange(self.packing.length, dtype=np.int64)

    @cached_property
    def _digest(self) -> str:
        """Of the lengths and the arguments. Stored states hold it, so it cannot change."""
        packing = self.packing
        text = f"{self._reader.digest} {packing.length} {packing.method} {packing.long} {self._pad}"
        return hashlib.sha256(text.encode()).hexdigest()[:32]

    def __getstate__(self) -> dict[str, Any]:
        packing = self.packing
        state = {"source": self.source, "length": packing.length, "method": packing.method}
        return state | {"long": packing.long, "pad": self._pad, "cache": self._cache}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Packed.__init__(self, **state)

    def __repr__(self) -> str:
        return f"Packed(<{len(self)} rows of {self.packing.length}>, <digest {self._digest}>)"
