"""Other people's loaders that read a `Sampler`, and the settings of them that would lose turns.

A loader tells its sampler nothing. But it is on the call stack whenever it starts a pass or loads
a state, so the sampler can look there, and refuse a setting before the first batch.
"""

# mypy: disable-error-code="import-not-found"

import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any

from rondel._sampler import ShardSampler
from rondel._torchdata import Restored


def _callers() -> Iterator[tuple[str, Any]]:
    """The module and the object of each method that has led to this call."""
    # Its own locals hold a frame. Reading those would make a cycle that keeps every caller alive.
    frame: FrameType | None = sys._getframe(1)
    while frame:
        yield frame.f_globals.get("__name__", ""), frame.f_locals.get("self")
        frame = frame.f_back


def find() -> list[Any]:
    """Those of PyTorch's loaders, torchdata and Accelerate."""
    known = ("torch.utils.data", "torchdata", "accelerate.data_loader")
    return [owner for module, owner in _callers() if module.startswith(known)]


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


def is_under_lightning() -> bool:
    return any(
        module.startswith(("lightning.pytorch", "pytorch_lightning")) for module, _ in _callers()
    )


def check_loaded() -> None:
    """Lightning never loads a state if `estimated_stepping_batches` has asked for the loader."""
    if "lightning_fabric" in sys.modules or "lightning" in sys.modules:
        loops = (owner for module, owner in _callers() if module.endswith("loops.fit_loop"))
        if any(getattr(loop, "_combined_loader_states_to_load", None) for loop in loops):
            raise ValueError(
                "Lightning has not loaded the loader's state, so turns would be repeated; use"
                " rondel.lightning.DataModule"
            )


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
