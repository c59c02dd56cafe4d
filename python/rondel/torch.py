"""A sampler for PyTorch that resumes exactly. `import rondel` leaves this module out."""

# mypy: disable-error-code="import-not-found"

import warnings
from collections.abc import Iterator, Mapping
from typing import Any

from rondel._dataset import MixedDataset
from rondel._native import Plan
from rondel._sampler import ShardSampler

try:
    from torch.utils.data import DistributedSampler
except ModuleNotFoundError:  # Tools that walk a package import every module of it.
    DistributedSampler = object  # type: ignore[assignment, misc, unused-ignore]

__all__ = ["Sampler"]


class Sampler(DistributedSampler):  # type: ignore[misc, type-arg, unused-ignore]
    """Yields one rank's turns of a `MixedDataset`, in order, for a loader with this `batch_size`.

    Each step takes the next `batch_size * world_size` turns, as `ShardSampler` describes. The rank
    and the world size default to those of the process group, or to 0 of 1 without one.

    Its state is the plan and the next global turn, and loads on any world size and batch size.
    It is a `DistributedSampler` so that Lightning neither replaces it nor shards it again.
    """

    def __init__(
        self,
        data: MixedDataset,
        batch_size: int,
        rank: int | None = None,
        world_size: int | None = None,
    ) -> None:
        import torch.distributed as dist

        if not isinstance(getattr(data, "plan", None), Plan):
            raise TypeError(f"data has the type {type(data).__name__}; expected a MixedDataset")
        grouped = dist.is_available() and dist.is_initialized()
        rank = (dist.get_rank() if grouped else 0) if rank is None else rank
        world_size = (dist.get_world_size() if grouped else 1) if world_size is None else world_size
        self._shard = ShardSampler(len(data), batch_size, rank, world_size)
        super().__init__(data, world_size, rank, shuffle=False, drop_last=True)
        # A loader may ask for the state after every batch, so this is made once.
        self._plan, self._json = data.plan, data.plan.to_json()
        # The batches before the shard's start, the turns yielded since, and whether that was all.
        self._earlier, self._yielded, self._finished = 0, 0, False
        self._told_length: int | None = None

    def __len__(self) -> int:
        """The length of the whole pass. A framework counts the batches before a resume in that."""
        self._told_length = self._earlier * self._shard.batch_size + len(self._shard)
        return self._told_length

    def __iter__(self) -> Iterator[int]:
        """Starts at the loaded turn. Once that pass has ended, the next starts at turn 0."""
        if self._finished:
            self._seek(0, 0)
        self._yielded = 0
        return self._turns()

    def _turns(self) -> Iterator[int]:
        for turn in self._shard:
            self._yielded += 1
            yield turn
        self._finished = True

    def state_dict(self, batches: int | None = None) -> dict[str, Any]:
        """The state after the batches yielded so far, which is the same on every rank.

        `StatefulDataLoader` allows for the batches that its workers read ahead. With any other
        loader, pass how many `batches` have been trained on since this pass started or resumed.
        """
        if batches is None:
            batches = self._yielded // self._shard.batch_size
        turn = self._shard.turn_after(batches)
        return {"plan": self._json, "turn": turn, "batches": self._earlier + batches}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Raises `ValueError` if this sampler's plan could repeat or skip items from there on."""
        self._plan.check_resumes(Plan.from_json(state["plan"]), state["turn"])
        told, batch_size = self._told_length, self._shard.batch_size
        self._seek(state["turn"], state.get("batches", 0))
        if told is not None and told < len(self):
            warnings.warn(
                "the sampler's length was read before its state was loaded, and has now grown from"
                f" {told // batch_size} to {len(self) // batch_size} batches. Lightning would stop"
                " at the old length, before the plan's end; load the state in train_dataloader",
                stacklevel=2,
            )

    def _seek(self, turn: int, earlier: int) -> None:
        shard = self._shard
        self._shard = ShardSampler(
            shard.length, shard.batch_size, shard.rank, shard.world_size, turn
        )
        self._earlier, self._yielded, self._finished = earlier, 0, False
