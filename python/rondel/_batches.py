"""From a plan's samples to the arguments of a transformers model."""

# mypy: disable-error-code="import-not-found"

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rondel._masks import COLUMNS, IGNORED, MASKS, integers, labelled
from rondel._packed import Packed
from rondel._tokens import Tokens

Batch = dict[str, Any]

# These collators of transformers, TRL and PyTorch would add a mask, drop positions or overwrite
# labels, and do nothing else that rows need.
_STOCK = {
    "default_collate",
    "default_data_collator",
    "DefaultDataCollator",
    "DataCollatorWithPadding",
    "DataCollatorWithFlattening",
    "DataCollatorForLanguageModeling",
    "DataCollatorForSeq2Seq",
}


def is_loaded() -> bool:
    """Whether this process has loaded the class of any transformers model."""
    return "transformers.modeling_utils" in sys.modules


def models_in(module: Any) -> list[Any]:
    """The transformers models in a module. First is the outermost that is being trained."""
    base = getattr(sys.modules.get("transformers.modeling_utils"), "PreTrainedModel", ())
    found = [it for it in module.modules() if isinstance(it, base)]
    return sorted(found, key=lambda it: not any(weight.requires_grad for weight in it.parameters()))


def is_isolated(sources: Iterable[Any]) -> bool:
    """Whether any of them is `Packed` with pieces that must not see each other."""
    return any(isinstance(source, Packed) and source.isolate for source in sources)


@dataclass(frozen=True)
class Collate:
    """Makes a batch. Workers get a copy, so it holds what a model needs and not the model."""

    # The job's own collator, unless that is a stock one.
    own: Callable[[Any], Any] | None
    isolate: bool
    # Whether the model takes one flat row with its pieces' bounds, and whether it takes `seq_idx`.
    is_flat: bool
    is_hybrid: bool

    @classmethod
    def of(cls, model: Any, sources: Sequence[Any], collator: Any) -> "Collate | None":
        """`None` unless a source has rows, windows or masks, which stock collators get wrong."""
        import torch
        from transformers.masking_utils import ALL_MASK_ATTENTION_FUNCTIONS

        # Any other kind of source, such as a wrapper of rows, is known by its first item.
        others = [it for it in sources if not isinstance(it, Packed | Tokens)]
        items = (it[0] for it in others if len(it))
        keys = {key for item in items if isinstance(item, Mapping) for key in item}
        if len(others) == len(sources) and keys.isdisjoint({"position_ids", *MASKS}):
            return None
        if any(isinstance(source, Tokens) and source.has_masks for source in sources):
            raise ValueError(
                "a source's files have masks, which Tokens would lose; use"
                " Packed(Documents(...), length, method='concatenate') in its place"
            )
        isolate = is_isolated(sources) or "position_ids" in keys
        # transformers builds no mask for FlashAttention, nor for a function that it does not know.
        attention = model.config.get_text_config()._attn_implementation or "eager"
        is_flat = "flash" in attention or attention not in ALL_MASK_ATTENTION_FUNCTIONS
        is_hybrid = any(isinstance(it, torch.nn.Conv1d) for it in model.modules())
        own = None if _is_stock(collator) else collator
        return cls(own, isolate, isolate and is_flat, isolate and is_hybrid)

    def __call__(self, samples: Sequence[Any]) -> Any:
        import torch

        batch = _stack(samples) if self.own is None else self.own(samples)
        if not (self.isolate and isinstance(batch, Mapping) and "position_ids" in batch):
            return batch
        # With a mask of padding, transformers stops looking at the positions.
        is_padding = np.ndim(batch.get("attention_mask", 0)) <= 2
        batch = {key: it for key, it in batch.items() if key != "attention_mask" or not is_padding}
        if self.is_flat and "attention_mask" not in batch and "cu_seq_lens_q" not in batch:
            batch = _flatten(batch)
        if self.is_hybrid:
            pieces = (batch["position_ids"] == 0).cumsum(-1, dtype=torch.int32)
            batch.setdefault("seq_idx", pieces - pieces[:, :1])
        return batch


def _is_stock(collator: Any) -> bool:
    kind = collator if hasattr(collator, "__name__") else type(collator)
    is_theirs = kind.__module__.partition(".")[0] in ("transformers", "trl", "torch")
    # A masked language model's collator does a job of its own.
    return collator is None or (
        is_theirs and kind.__name__ in _STOCK and not getattr(collator, "mlm", False)
    )


def _stack(samples: Sequence[Any]) -> Batch:
    """A short sample is padded with a piece of its own, which has no label."""
    import torch

    rows = [_row(sample) for sample in samples]
    length = max(len(row["input_ids"]) for row in rows)
    for row in rows:
        if lacking := length - len(row["input_ids"]):
            padding = {
                "input_ids": [0] * lacking,
                "labels": [IGNORED] * lacking,
                "position_ids": range(lacking),
            }
            row.update({key: np.concatenate([row[key], it]) for key, it in padding.items()})
    keys = [key for key in rows[0] if all(key in row for row in rows)]
    arrays = {key: np.stack([row[key] for row in rows]) for key in keys}
    return {
        key: torch.from_numpy(array) for key, array in arrays.items() if array.dtype.kind in "biuf"
    }


def _row(sample: Any) -> dict[str, Any]:
    """A row as it is. Anything else becomes a row of one piece."""
    if isinstance(sample, Mapping) and {"labels", "position_ids"} == sample.keys() & set(COLUMNS):
        return dict(sample)
    tokens, labels = labelled(sample, "a sample")
    tokens = integers("a sample", tokens)
    labels = tokens if labels is None else integers("a sample", labels)
    return {"input_ids": tokens, "labels": labels, "position_ids": np.arange(len(tokens))}


def _flatten(batch: Batch) -> Batch:
    """One row, with the bounds of its pieces as `DataCollatorWithFlattening` gives them."""
    import torch

    shape = batch["position_ids"].shape
    if "labels" in batch:
        batch["labels"] = batch["labels"].masked_fill(batch["position_ids"] == 0, IGNORED)
    flat = {
        key: it.reshape(1, -1) if getattr(it, "shape", None) == shape else it
        for key, it in batch.items()
    }
    starts = (flat["position_ids"][0] == 0).nonzero()[:, 0]
    bounds = torch.cat([starts, torch.tensor([shape.numel()])]).to(torch.int32)
    longest = int(bounds.diff().max())
    return flat | {
        "cu_seq_lens_q": bounds,
        "cu_seq_lens_k": bounds,
        "max_length_q": longest,
        "max_length_k": longest,
    }
