"""The states that torchdata's `StatefulDataLoader` saves."""

import json
import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

from rondel._sampler import ShardSampler


class Restored(NamedTuple):
    """What a state of torchdata's `StatefulDataLoader` holds."""

    sampler: Mapping[str, Any]
    workers: int
    # The sampler's state is that of the last snapshot. These batches came after it.
    replayed: int
    # Whether the pass had ended. The loader then throws the restored pass away, and starts another.
    finished: bool

    @classmethod
    def of(cls, state: Mapping[str, Any]) -> "Restored":
        main = state["_snapshot"]["_main_snapshot"] if "_snapshot" in state else state
        return cls(
            main["_sampler_iter_state"]["sampler_state"],
            main.get("_num_workers", 0),
            state.get("_steps_since_snapshot", 0),
            state["_iterator_finished"],
        )


def unwrapped(state: Mapping[str, Any]) -> Mapping[str, Any]:
    """The sampler's state after the last batch that a `StatefulDataLoader` handed out."""
    sampler, _, replayed, _ = Restored.of(state)
    if replayed and "stride" not in sampler:
        raise ValueError(
            "this state was saved between two snapshots (snapshot_every_n_steps), by a release"
            " that kept no batch size; resume it once with its own loader and settings"
        )
    turn = turn_after(sampler, replayed * sampler.get("stride", 0))
    return {**sampler, "turn": turn, "batches": sampler["batches"] + replayed}


def turn_after(state: Mapping[str, Any], turns: int) -> int:
    """Where a sampler is when it has yielded so many more turns, on all ranks together."""
    skip = [tuple(pair) for pair in json.loads(state.get("skip", "[]"))]
    return ShardSampler(sys.maxsize, 1, start=state["turn"], skip=skip).turn_after(turns)
