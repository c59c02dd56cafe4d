"""What rows can be packed from. Each kind gives its documents' lengths, and writes their pieces."""

# mypy: disable-error-code="import-not-found"

import sys
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rondel._documents import Documents, digest_of

Row = NDArray[np.int64]
Pieces = list[tuple[int, int, int]]


class Files:
    def __init__(self, documents: Documents) -> None:
        self._documents, corpus = documents, documents._corpus
        self.key, self.fill = corpus.key, corpus.fill

    def lengths(self) -> NDArray[np.int64]:
        return self._documents._corpus.lengths(0, len(self._documents))

    @property
    def digest(self) -> str:
        return self._documents._digest


class Sequences:
    """Anything whose items are tokens, or are mappings with `input_ids` and perhaps `labels`."""

    def __init__(self, source: Any) -> None:
        self._source = source
        self._lengths = self._measure()

    def _measure(self) -> NDArray[np.int64]:
        documents = range(len(self._source))
        return np.fromiter((len(self._read(at)[0]) for at in documents), np.int64, len(documents))

    def _read(self, document: int) -> tuple[Any, Any]:
        """A document's tokens, and its labels or `None`."""
        item = self._source[document]
        if isinstance(item, Mapping):
            if "input_ids" not in item:
                raise ValueError(f"document {document} has no 'input_ids', only {list(item)}")
            tokens, labels = item["input_ids"], item.get("labels")
        else:
            tokens, labels = item, None
        if isinstance(tokens, str | bytes) or not hasattr(tokens, "__len__"):
            kind = type(tokens).__name__
            raise TypeError(f"document {document} has the type {kind}; expected a list of tokens")
        if labels is not None and np.shape(labels) != (len(tokens),):
            raise _mislabelled(document)
        return tokens, labels

    def lengths(self) -> NDArray[np.int64]:
        return self._lengths

    @cached_property
    def digest(self) -> str:
        return digest_of([self._lengths])

    @property
    def key(self) -> str:
        return self.digest

    def fill(self, pieces: Pieces, tokens: Row, labels: Row) -> None:
        at = 0
        for document, start, stop in pieces:
            own, given = self._read(document)
            if len(own) != self._lengths[document]:
                had = self._lengths[document]
                raise ValueError(f"document {document} had {had} tokens, but now has {len(own)}")
            place = slice(at, at := at + stop - start)
            tokens[place] = _integers(document, own[start:stop])
            labels[place] = (
                tokens[place] if given is None else _integers(document, given[start:stop])
            )


class Arrow(Sequences):
    """A Hugging Face `Dataset`. The lengths come from its offsets, with no row turned to Python."""

    def _measure(self) -> NDArray[np.int64]:
        import pyarrow as pa
        import pyarrow.compute as pc

        names, table = self._source.column_names, self._source.data
        if "input_ids" not in names:
            raise ValueError(f"the data set has no 'input_ids', only {names}")
        self._columns = [table.column(name) for name in ("input_ids", "labels") if name in names]
        # After `shuffle`, `select` or `filter`, this says which rows of the table are its own.
        chosen = self._source._indices
        self._rows = None if chosen is None else chosen.column(0).to_numpy()

        def measure(column: Any) -> NDArray[np.int64]:
            if not pa.types.is_integer(getattr(column.type, "value_type", pa.null())):
                raise TypeError(f"a column has the type {column.type}; expected lists of integers")
            lengths = np.asarray(pc.list_value_length(column).fill_null(-1), np.int64)
            return lengths if self._rows is None else lengths[self._rows]

        lengths, *of_labels = map(measure, self._columns)
        if lengths.min(initial=0) < 0:
            raise ValueError(f"document {lengths.argmin()} is missing; expected a list of tokens")
        if of_labels and (wrong := of_labels[0] != lengths).any():
            raise _mislabelled(int(wrong.argmax()))
        return lengths

    def _read(self, document: int) -> tuple[Any, Any]:
        row = document if self._rows is None else int(self._rows[document])
        tokens, *labels = (column[row].values.to_numpy(False) for column in self._columns)
        return tokens, labels[0] if labels else None


def of(source: Any) -> Files | Sequences:
    if isinstance(source, Documents):
        return Files(source)
    is_indexable = hasattr(source, "__len__") and hasattr(source, "__getitem__")
    if not is_indexable or isinstance(source, Mapping | str):
        raise TypeError(
            f"source has the type {type(source).__name__}; expected Documents, a list of lists of"
            " tokens, or a data set with input_ids"
        )
    arrow = getattr(sys.modules.get("datasets"), "Dataset", None)
    # A transform may change the rows as they are read, so then the table cannot be trusted.
    if arrow and isinstance(source, arrow) and source.format["type"] != "custom":
        return Arrow(source)
    return Sequences(source)


def _integers(document: int, tokens: Any) -> NDArray[Any]:
    array = np.asarray(tokens)
    if array.dtype.kind not in "iu" or array.ndim != 1:
        raise TypeError(
            f"document {document} holds {array.dtype}; expected a flat list of integers"
        )
    return array


def _mislabelled(document: int) -> ValueError:
    return ValueError(f"document {document} does not have one label for each of its input_ids")
