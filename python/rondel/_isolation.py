"""Makes sure that a transformers model keeps the pieces of a row apart, by trying it."""

# mypy: disable-error-code="import-not-found"

import inspect
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from rondel._batches import Batch, Collate, models_in
from rondel._masks import IGNORED

# The trial batch has so many rows, each of so many pieces, each of so many tokens.
_SHAPE = _ROWS, _PIECES, _TOKENS = 2, 8, 4

# As shares of an output's size: what rounding may always move it by, and what it never does.
_ROUNDING, _GROSS = 2e-5, 0.1

# The arguments by which a model can tell pieces apart.
_BOUNDS = ("position_ids", "seq_idx", "cu_seq_lens_q", "attention_mask")

_WAY_OUT = (
    "To let pieces see each other, pack them with isolate=False (in a recipe, isolate: false)"
)


class Isolation:
    """Looks after a module that has a transformers model in it, and is trained on isolated rows.

    Making one turns the model's cache off wherever it is given positions. Its configuration stays
    as it is, so that the saved model still generates quickly.
    """

    def __init__(self, module: Any, collate: Collate) -> None:
        self._models, self._collate, self._is_checked = models_in(module), collate, False
        self._hooks: list[Any] = []
        for model in self._models:
            is_new = _without_cache not in model._forward_pre_hooks.values()
            if is_new and "use_cache" in inspect.signature(model.forward).parameters:
                model.register_forward_pre_hook(_without_cache, with_kwargs=True, prepend=True)

    def watch(self, is_training: bool = True) -> None:
        """Checks the job's next call of the model, from inside all that wraps it."""
        import torch

        @torch.compiler.disable  # type: ignore[untyped-decorator, unused-ignore]
        def before(model: Any, _: Any, given: dict[str, Any]) -> None:
            if torch.is_grad_enabled() or not is_training:
                self.unwatch()
                self._check_call(given)
                self.check(model)

        self.unwatch()
        trained = models_in(self._models[0])
        self._hooks = [
            it.register_forward_pre_hook(before, with_kwargs=True, prepend=True) for it in trained
        ]

    def unwatch(self) -> None:
        while self._hooks:
            self._hooks.pop().remove()

    def _check_call(self, given: Mapping[str, Any]) -> None:
        batch = self._batch(self._tokens())
        for key in _BOUNDS:
            if (given.get(key) is None) != (batch.get(key) is None):
                how = "without its batch's" if key in batch else "with an added"
                raise ValueError(
                    f"the model is called {how} {key}, so the pieces of a row would see each other;"
                    f" call it as model(**batch). {_WAY_OUT}"
                )

    def check(self, module: Any) -> None:
        """Changes every other piece of a short batch, and sees whether the next pieces move.

        Attention, convolutions and recurrences all show in a piece's first token. But experts round
        differently whenever any token changes. So a third pass changes only the rows' later halves,
        and what moves the earlier ones then is noise. Rounding may also send a token to another
        expert, or hide a small leak in some pieces, so the third largest move is what counts.
        """
        if self._is_checked:
            return
        tokens, other = self._tokens(), self._tokens(shift=1)
        alternate, later = tokens.copy(), tokens.copy()
        alternate[:, ::2], later[:, _PIECES // 2 :] = other[:, ::2], other[:, _PIECES // 2 :]
        with _leaving_no_trace(module):
            base, *changed = (self._outputs(module, it) for it in (tokens, alternate, later))
        moved, noise = (
            (it - base).norm(dim=-1) / base.norm(dim=-1).clamp(min=1e-20) for it in changed
        )
        allowed = min(_GROSS, _ROUNDING + 2 * float(noise[:, : _PIECES // 2].max()))
        leak = float(moved[:, 1::2, 0].flatten().topk(3).values[-1])
        if not leak <= allowed:
            through = " through this collator" * (self._collate.own is not None)
            raise ValueError(
                f"{type(self._models[0]).__name__} does not keep the pieces of a row apart"
                f"{through}: changing one moved the next one's outputs by {leak:.2%}. {_WAY_OUT}"
            )
        self._is_checked = True

    def _tokens(self, shift: int = 0) -> Any:
        """Ordinary ones from the lower half of the vocabulary. Each shift gives others."""
        words = max(self._models[0].config.get_text_config().vocab_size // 2, 2)
        drawn = np.random.default_rng(0).integers(words, size=_SHAPE)
        return words // 4 + (drawn + shift * (words // 2)) % words

    def _batch(self, tokens: Any) -> Batch:
        """It goes through the job's collator, which must leave masked tokens without a label."""
        positions = np.tile(np.arange(_TOKENS), _PIECES)
        rows = [
            {
                "input_ids": row,
                "labels": np.where(positions > 1, row, IGNORED),
                "position_ids": positions.copy(),
            }
            for row in tokens.reshape(_ROWS, -1).copy()
        ]
        batch = self._collate(rows)
        if not isinstance(batch, Mapping) or "input_ids" not in batch:
            raise TypeError(
                f"the collator gives no input_ids, so its batches cannot be checked. {_WAY_OUT}"
            )
        labels, given = batch.get("labels"), batch["input_ids"]
        if labels is not None and labels.shape == given.shape and bool((labels == given)[0, 1]):
            raise ValueError(
                "the collator overwrites the rows' labels, so masked tokens would be trained on;"
                " keep their labels, or pass no collator"
            )
        return dict(batch)

    def _outputs(self, module: Any, tokens: Any) -> Any:
        """What the innermost model gives for each token, which even a fused loss leaves to see."""
        import torch

        device, seen = next(module.parameters()).device, []
        batch = {
            key: it.to(device) if torch.is_tensor(it) else it
            for key, it in self._batch(tokens).items()
        }
        batch.pop("labels", None)
        size = batch["input_ids"].shape
        hooks = [
            it.register_forward_hook(lambda *call: seen.append(call[-1][0])) for it in self._models
        ]
        try:
            module(**batch)
        except (ValueError, TypeError, NotImplementedError) as error:
            raise ValueError(
                f"the model cannot take rows of several pieces: {error} {_WAY_OUT}"
            ) from error
        finally:
            for hook in hooks:
                hook.remove()
        outputs = next(it for it in seen if it.shape[:2] == size)
        outputs = outputs.full_tensor() if hasattr(outputs, "full_tensor") else outputs
        # A collator may have padded the rows.
        outputs = outputs[:, : tokens.size // size[0]]
        return outputs.float().reshape(*_SHAPE, -1)


def _without_cache(_: Any, arguments: Any, given: dict[str, Any]) -> Any:
    """With a cache, transformers does not look for pieces. Generation brings a cache of its own."""
    import torch

    is_generating = any(given.get(key) is not None for key in ("past_key_values", "cache_params"))
    is_wanted = given.get("use_cache") and not torch.is_grad_enabled()
    if given.get("position_ids") is None or is_generating or is_wanted:
        return None
    return arguments, given | {"use_cache": False}


@contextmanager
def _leaving_no_trace(module: Any) -> Iterator[None]:
    """Turns dropout and gradients off, and then puts back modes, buffers and the random state."""
    import torch

    modes = {it: it.training for it in module.modules()}
    buffers = [
        (it, name, buffer, buffer.clone())
        for it in modes
        for name, buffer in it.named_buffers(recurse=False)
    ]
    device = next(module.parameters()).device
    devices = (
        {"devices": []}
        if device.type == "cpu"
        else {"devices": [device], "device_type": device.type}
    )
    # Under autocast, weights that are cast without gradients must not be kept for the real pass.
    was_cached = torch.is_autocast_cache_enabled()
    with torch.no_grad(), torch.random.fork_rng(**devices):
        try:
            torch.set_autocast_cache_enabled(False)
            module.eval()
            yield
        finally:
            torch.set_autocast_cache_enabled(was_cached)
            for it, mode in modes.items():
                it.training = mode
            for it, name, buffer, values in buffers:
                setattr(it, name, buffer if torch.equal(buffer, values) else buffer.copy_(values))
