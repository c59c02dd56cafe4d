"""Tells when an optimiser has taken a step."""

# mypy: disable-error-code="import-not-found"

import functools
from typing import Any
from weakref import WeakKeyDictionary

# The steps of each optimiser in this process.
_counts: "WeakKeyDictionary[Any, int]" = WeakKeyDictionary()


def _count(optimizer: Any, *_: Any) -> None:
    _counts[optimizer] = _counts.get(optimizer, 0) + 1


@functools.cache
def _start_counting() -> None:
    """A step that `GradScaler` skips has used its batches too, but PyTorch has no hook for that."""
    from torch.amp.grad_scaler import GradScaler
    from torch.optim.optimizer import register_optimizer_step_post_hook

    register_optimizer_step_post_hook(_count)
    step = GradScaler.step

    @functools.wraps(step)
    def counted(scaler: Any, optimizer: Any, *arguments: Any, **options: Any) -> Any:
        result = step(scaler, optimizer, *arguments, **options)
        _count(_innermost(optimizer))
        return result

    GradScaler.step = counted  # type: ignore[method-assign, unused-ignore]


def _innermost(optimizer: Any) -> Any:
    """Accelerate and Lightning wrap the optimiser that takes the steps."""
    while getattr(optimizer, "optimizer", optimizer) is not optimizer:
        optimizer = optimizer.optimizer
    return optimizer


class Steps:
    def __init__(self, optimizer: Any) -> None:
        import torch

        self.optimizer = _innermost(optimizer)
        if not isinstance(self.optimizer, torch.optim.Optimizer):
            kind = type(self.optimizer).__name__
            raise TypeError(f"optimizer has the type {kind}; expected a torch.optim.Optimizer")
        _start_counting()
        self.restart()

    def restart(self) -> None:
        """Forgets the steps so far."""
        self._first = self._seen = _counts.get(self.optimizer, 0)
        self._of_all = sum(_counts.values())

    @property
    def parameters(self) -> list[Any]:
        return [it for group in self.optimizer.param_groups for it in group["params"]]

    def has_stepped(self) -> bool:
        """Whether it has since this was last asked."""
        seen, self._seen = self._seen, _counts.get(self.optimizer, 0)
        return seen != self._seen

    @property
    def is_idle(self) -> bool:
        """Whether it has taken no step at all."""
        return _counts.get(self.optimizer, 0) == self._first

    @property
    def is_bypassed(self) -> bool:
        """Whether only other optimisers have."""
        return self.is_idle and sum(_counts.values()) > self._of_all
