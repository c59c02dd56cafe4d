"""What an item of a data set means: its real tokens, and which of them are labels."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

# The label that a loss ignores.
IGNORED = -100

# A token is a label only if none of these has a 0 for it.
MASKS = ("completion_mask", "assistant_masks", "loss_mask")

# All that says anything about each token.
COLUMNS = ("labels", *MASKS, "attention_mask", "position_ids")


def labelled(item: Any, name: str) -> tuple[Any, Any]:
    """An item's tokens without their padding, and its labels or `None`. Errors use its `name`."""
    fields = item if isinstance(item, Mapping) else {"input_ids": item}
    if "input_ids" not in fields:
        raise ValueError(f"{name} has no 'input_ids', only {list(item)}")
    tokens = fields["input_ids"]
    if isinstance(tokens, str | bytes) or not hasattr(tokens, "__len__"):
        raise TypeError(f"{name} has the type {type(tokens).__name__}; expected a list of tokens")
    if len(fields) == 1:
        return tokens, None

    given = {key: np.asarray(fields[key]) for key in COLUMNS if fields.get(key) is not None}
    for key, values in given.items():
        if values.shape != (len(tokens),):
            raise uneven(name, key)
    labels = given.get("labels")
    for mask in (given[key] for key in MASKS if key in given and len(tokens)):
        labels = np.where(mask, integers(name, tokens if labels is None else labels), IGNORED)

    real: Any = given["attention_mask"] != 0 if "attention_mask" in given else slice(None)
    starts = np.count_nonzero(given["position_ids"][real] == 0) if "position_ids" in given else 1
    lengths = fields.get("seq_lengths")
    if starts > 1 or (lengths is not None and np.size(lengths) > 1):
        raise packed_already(name)
    if "attention_mask" in given:
        tokens = np.asarray(tokens)[real]
    return tokens, None if labels is None else labels[real]


def integers(name: str, tokens: Any) -> NDArray[np.int64]:
    array = np.asarray(tokens)
    if array.dtype.kind not in "iu" or array.ndim != 1:
        raise TypeError(f"{name} holds {array.dtype}; expected a flat list of integers")
    return array.astype(np.int64, copy=False)


def uneven(name: str, column: str) -> ValueError:
    what = "label" if column == "labels" else f"value of {column}"
    return ValueError(f"{name} does not have one {what} for each of its input_ids")


def packed_already(name: str) -> ValueError:
    return ValueError(
        f"{name} is several documents, by its seq_lengths or position_ids, and packing it again"
        " would merge them; give the data set as it was before it was packed"
    )
