"""The loader that is reading a sampler, and the settings of it that would lose turns.

A loader tells its sampler nothing. But it is on the call stack whenever it starts a pass or loads
a state, so the sampler can look there, and refuse a setting before the first batch.
"""

# mypy: disable-error-code="import-not-found"

import inspect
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


def find() -> list[Any]:
    """The objects of PyTorch, torchdata and Accelerate whose methods have led to this call."""
    found, frame = [], inspect.currentframe()
    while frame:
        module = frame.f_globals.get("__name__", "")
        if module.startswith(("torch.utils.data", "torchdata", "accelerate.data_loader")):
            found.append(frame.f_locals.get("self"))
        frame = frame.f_back
    return found


def restoring(sampler: object) -> Restored | None:
    """The state that a `StatefulDataLoader` is now loading into a sampler, if one is."""
    for reader in find():
        state = getattr(reader, "next_iter_state", None)
        if state and reader.sampler is sampler:
            restored = Restored.of(state)
            if restored.workers != reader.num_workers:
                raise ValueError(
                    f"num_workers is {reader.num_workers}, but StatefulDataLoader saved this state"
                    f" with {restored.workers}; rondel.torch.Loader loads it with any number"
                )
            return restored
    return None


def check(sampler: object, shard: ShardSampler) -> None:
    """Refuses a loader that would not hand on the sampler's batches as they are."""
    from torch.utils.data import BatchSampler, DataLoader

    for reader in find():
        batches = getattr(reader, "batch_sampler", reader)
        if getattr(batches, "num_processes", 1) > 1 and shard.world_size > 1:
            raise ValueError(
                "Accelerate would share out each rank's turns among the ranks again;"
                " do not pass this loader to prepare"
            )
        if (
            not isinstance(batches, BatchSampler)
            or getattr(batches, "sampler", None) is not sampler
        ):
            continue
        if batches.batch_size != shard.batch_size:
            raise ValueError(
                f"the loader's batch_size is {batches.batch_size}, but the sampler's is"
                f" {shard.batch_size}; expected the same"
            )
        in_order = getattr(reader, "in_order", True)
        if isinstance(reader, DataLoader) and reader.num_workers > 1 and not in_order:
            raise ValueError(
                "in_order=False hands on batches as workers finish them; expected True"
            )
