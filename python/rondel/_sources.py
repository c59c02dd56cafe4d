"""What rows can be packed from. Each kind gives its documents' lengths, and writes their pieces."""

# mypy: disable-error-code="import-not-found"

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rondel._documents import Documents
from rondel._masks import COLUMNS, IGNORED, integers, labelled, packed_already, uneven
from rondel._native import Corpus, Parts, sample_of, sampled

Row = NDArray[np.int64]
Pieces = list[tuple[int, int, int]]


@dataclass(frozen=True, eq=False, repr=False)
class Unread:
    """What a run has left of a source, to be packed again. `MixedDataset.unread` gives these."""

    source: Any
    parts: Parts
    # How many of its documents the run held out.
    holdout: int

    @property
    def pieces(self) -> NDArray[np.uint64]:
        """Each piece's document, start and stop, in order."""
        return self.parts.pieces()

    def __repr__(self) -> str:
        return f"Unread(<{len(self.pieces)} pieces of {self.parts.documents} documents>)"


class Sequences:
    """Anything whose items are tokens, or are mappings with `input_ids` and perhaps masks."""

    def __init__(self, source: Any) -> None:
        self._source, self.has_masks = source, False
        self.lengths = self._measure()
        chosen = [at for at in sampled(len(self.lengths)) if self.lengths[at]]
        tokens = (integers(f"document {at}", self._read(at)[0]).astype("<i8") for at in chosen)
        self.sample = sample_of(b"".join(array.tobytes() for array in tokens))

    def __len__(self) -> int:
        return len(self.lengths)

    def _measure(self) -> NDArray[np.int64]:
        lengths = np.empty(len(self._source), np.int64)
        for document in range(len(lengths)):
            tokens, labels = self._read(document)
            lengths[document] = len(tokens)
            self.has_masks |= labels is not None
        return lengths

    def _read(self, document: int) -> tuple[Any, Any]:
        return labelled(self._source[document], f"document {document}")

    def is_masked(self, document: int) -> bool:
        """Whether it has a token that is no label, besides its first, which nothing predicts."""
        labels = self._read(document)[1]
        return labels is not None and IGNORED in labels[1:]

    def fill(self, pieces: Pieces, tokens: Row, labels: Row) -> None:
        at = 0
        for document, start, stop in pieces:
            name, (own, given) = f"document {document}", self._read(document)
            if len(own) != self.lengths[document]:
                raise ValueError(
                    f"{name} had {self.lengths[document]} tokens, but now has {len(own)}"
                )
            place = slice(at, at := at + stop - start)
            tokens[place] = integers(name, own[start:stop])
            labels[place] = tokens[place] if given is None else integers(name, given[start:stop])


class Arrow(Sequences):
    """A Hugging Face `Dataset`. The lengths come from its offsets, with no row turned to Python."""

    def _measure(self) -> NDArray[np.int64]:
        import pyarrow as pa

        names, table = self._source.column_names, self._source.data
        if "input_ids" not in names:
            raise ValueError(f"the data set has no 'input_ids', only {names}")
        columns = {name: table.column(name) for name in ("input_ids", *COLUMNS) if name in names}
        # After `shuffle`, `select` or `filter`, this says which rows of the table are its own.
        chosen = self._source._indices
        self._rows = None if chosen is None else chosen.column(0).to_numpy()

        for kind in (columns[name].type for name in ("input_ids", "labels") if name in columns):
            if not pa.types.is_integer(getattr(kind, "value_type", pa.null())):
                raise TypeError(f"a column has the type {kind}; expected lists of integers")
        lengths = self._sizes(columns["input_ids"])
        if lengths.min(initial=0) < 0:
            raise ValueError(f"document {lengths.argmin()} is missing; expected a list of tokens")
        for name, column in columns.items():
            sizes = self._sizes(column)
            if (wrong := (sizes != lengths) & (sizes >= 0)).any():
                raise uneven(f"document {wrong.argmax()}", name)
        if (
            "seq_lengths" in names
            and (several := self._sizes(table.column("seq_lengths")) > 1).any()
        ):
            raise packed_already(f"document {several.argmax()}")

        self.has_masks = bool(columns.keys() - {"input_ids", "attention_mask"})
        if "attention_mask" in columns:
            padding = self._own(_zeros(columns["attention_mask"]))
            lengths = lengths - padding
            if not padding.any():
                del columns["attention_mask"]
        self._columns = columns
        return lengths

    def _sizes(self, column: Any) -> NDArray[np.int64]:
        """The length of each row's list, or -1 where it has none."""
        import pyarrow as pa
        import pyarrow.compute as pc

        if not hasattr(column.type, "value_type"):
            return self._own(np.full(len(column), -1 if pa.types.is_null(column.type) else 1))
        return self._own(np.asarray(pc.list_value_length(column).fill_null(-1), np.int64))

    def _own(self, values: NDArray[np.int64]) -> NDArray[np.int64]:
        return values if self._rows is None else values[self._rows]

    def _read(self, document: int) -> tuple[Any, Any]:
        row = document if self._rows is None else int(self._rows[document])
        cells = ((name, column[row]) for name, column in self._columns.items())
        item = {name: cell.values.to_numpy(False) for name, cell in cells if cell.is_valid}
        return labelled(item, f"document {document}")


def _zeros(column: Any) -> NDArray[np.int64]:
    """How many zeros each list of a column has."""
    import pyarrow.compute as pc

    counts = [np.zeros(0, np.int64)]
    for chunk in column.chunks:
        zeros = np.flatnonzero(chunk.flatten().to_numpy(zero_copy_only=False) == 0)
        ends = np.cumsum(pc.list_value_length(chunk).fill_null(0).to_numpy(), dtype=np.int64)
        counts.append(np.diff(np.searchsorted(zeros, ends), prepend=0))
    return np.concatenate(counts)


Reader = Corpus | Sequences


def reader_of(source: Any) -> Reader:
    if isinstance(source, Documents):
        return source.corpus
    is_indexable = hasattr(source, "__len__") and hasattr(source, "__getitem__")
    if not is_indexable or isinstance(source, Mapping | str):
        raise TypeError(
            f"source has the type {type(source).__name__}; expected Documents, a list of lists of"
            " tokens, or a data set with input_ids"
        )
    arrow = getattr(sys.modules.get("datasets"), "Dataset", None)
    # A transform may change the rows as they are read, and positions must be read to be judged.
    is_plain = arrow and isinstance(source, arrow) and source.format["type"] != "custom"
    return (
        Arrow(source)
        if is_plain and "position_ids" not in source.column_names
        else Sequences(source)
    )
