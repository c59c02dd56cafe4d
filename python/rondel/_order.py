"""Refuses to let a loader shuffle a plan whose order matters."""

from collections.abc import Sequence
from itertools import pairwise

from rondel._native import Plan, has_phases


class OrderWatch:
    """Sees each batch's turns. A plan has an order that matters if its weights change."""

    def __init__(self, plan: Plan) -> None:
        self._is_active, self._length = has_phases(plan), plan.length
        # The latest turn, the latest gap between two, and the turns at which passes have begun.
        self._last, self._gap, self._starts = plan.length, 0, set[int]()
        self._batches = 0

    def see(self, turns: Sequence[int]) -> None:
        if self._is_active and len(turns) and self._is_shuffled(turns):
            raise ValueError(
                "this plan has several phases, but its turns are being read in a shuffled order,"
                " which would mix late phases into early steps. The cause is a sampler that"
                " shuffles: shuffle=True, or the default of Trainer or Lightning. Use"
                " rondel.torch.Loader, InOrder or DataModule, and shuffle with the plan's seed"
            )

    def _is_shuffled(self, turns: Sequence[int]) -> bool:
        for before, after in pairwise(turns):
            # A sampler may pad its last batch by wrapping round.
            if after >= before:
                self._gap = after - before
            elif before != self._length - 1 and after + self._length - before != self._gap:
                return True
        if len(turns) > 1:
            return False
        # A batch of one shows nothing by itself. But passes begin at only a few turns.
        if turns[0] < self._last:
            self._starts.add(turns[0])
        self._last, self._batches = turns[0], self._batches + 1
        return len(self._starts) > 3 + self._batches // 4
