"""What a job logs of its plan: the turn, and each source's tokens and loss."""

# mypy: disable-error-code="import-not-found"

from typing import Any

from rondel._masks import IGNORED
from rondel._place import Place

# Tokens whose logits are widened at once.
_STRETCH = 1024


class Log:
    """With a `model`, it also adds up that model's loss on each source."""

    def __init__(self, place: Place, model: Any = None) -> None:
        self._place, self._model, self._first_turn = place, model, place.turn
        self._hook: Any = None
        # For each source, the loss of its labels and their number, since the last entry.
        self._sums: Any = None

    def entry(self) -> dict[str, float]:
        """`first_turn..turn` are the turns since the last entry. Every rank must ask together."""
        turn = self._place.turn
        entry: dict[str, float] = {"first_turn": self._first_turn, "turn": turn}
        entry |= {f"tokens/{name}": count for name, count in self._place.data.tokens(turn).items()}
        self._first_turn = turn
        return entry | self._losses()

    def expect(self, batch: int) -> None:
        """The model's next call with gradients is on this batch of the pass."""
        import torch

        @torch.compiler.disable  # type: ignore[untyped-decorator, unused-ignore]
        def after(_: Any, __: Any, given: dict[str, Any], outputs: Any) -> None:
            if torch.is_grad_enabled():
                self._hook.remove()
                with torch.no_grad():
                    self._add(self._place.sources(batch), given.get("labels"), outputs)

        if self._model is not None:
            if self._hook is not None:
                self._hook.remove()
            self._hook = self._model.register_forward_hook(after, with_kwargs=True)

    def _add(self, sources: list[int], labels: Any, outputs: Any) -> None:
        import torch

        losses = _token_losses(labels, outputs)
        # Each loss goes to its label's place, so that even a flat batch parts into its rows again.
        both = torch.stack([losses, labels[:, 1:].to(losses.device) != IGNORED])
        rows = torch.nn.functional.pad(both, (1, 0)).reshape(2, len(sources), -1).sum(-1)
        if self._sums is None:
            self._sums = rows.new_zeros(2, len(self._place.data.datasets))
        self._sums.index_add_(1, torch.tensor(sources, device=rows.device), rows)

    def _losses(self) -> dict[str, float]:
        import torch.distributed as dist

        sums, self._sums = self._sums, None
        if sums is None:
            return {}
        # Ranks that read the same turns count twice in both sums, which leaves the mean as it is.
        if dist.is_available() and dist.is_initialized():
            dist.all_reduce(sums)
        means = zip(self._place.data.plan.names, *sums.tolist(), strict=True)
        return {f"loss/{name}": loss / labels for name, loss, labels in means if labels}


def _token_losses(labels: Any, outputs: Any) -> Any:
    """The loss of each label but a row's first."""
    import torch

    fields = outputs if hasattr(outputs, "get") else {}
    if labels is not None and fields.get("log_probs") is not None:  # TRL's
        return -fields["log_probs"].float()
    if labels is None or fields.get("logits") is None:
        raise ValueError(
            "each source's loss needs a model that is given labels and gives logits, which a fused"
            " loss or a loss of your own prevents; turn log_losses off"
        )
    logits = fields["logits"]
    targets = torch.nn.functional.pad(labels[:, 1:], (0, 1), value=IGNORED).to(logits.device)
    stretches = zip(
        logits.flatten(0, 1).split(_STRETCH), targets.flatten().split(_STRETCH), strict=True
    )
    losses = [
        torch.nn.functional.cross_entropy(a.float(), b, reduction="none") for a, b in stretches
    ]
    return torch.cat(losses).view(labels.shape)[:, :-1]
