"""A rank's place in a plan: what it has handed out and used, and how that is saved and loaded."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from rondel._dataset import MixedDataset, dataset_of
from rondel._native import Plan, Skips
from rondel._sampler import ShardSampler


class Place:
    """Counts batches from the start of a pass, which is turn 0 or a loaded state's turn."""

    def __init__(self, data: MixedDataset, batch_size: int, rank: int, world_size: int) -> None:
        if not isinstance(getattr(data, "plan", None), Plan):
            raise TypeError(f"data has the type {type(data).__name__}; expected a MixedDataset")
        if not hasattr(data, "first_state"):  # a wrapper that shows only its plan
            data = dataset_of(map(range, data.plan.sizes), data.plan, Skips([]), {})
        self.data = data
        self.shard = ShardSampler(len(data), batch_size, rank, world_size, skip=data.skip)
        # A loader may ask for the state after every batch, so most of it is made once.
        self._first_state = data.first_state()
        # The batches before this pass, those handed out in it, and those that a step has used.
        self.earlier = self.handed = self.used = 0

    @property
    def stride(self) -> int:
        """The turns in one batch of every rank."""
        return self.shard.batch_size * self.shard.world_size

    @property
    def batches(self) -> int:
        """Those of this pass."""
        return len(self.shard) // self.shard.batch_size

    @property
    def turn(self) -> int:
        """The first turn that no step has used."""
        return self.shard.turn_after(self.used)

    def turns_from(self, batch: int) -> Iterator[int]:
        return iter(replace(self.shard, start=self.shard.turn_after(batch)))

    def sources(self, batch: int) -> list[int]:
        """The source of each sample in a batch."""
        return [self.data.plan[turn][0] for turn in self.shard.turns(batch)]

    def state(self, batches: int) -> dict[str, Any]:
        """The state after so many batches. It always has the same keys."""
        now = {"turn": self.shard.turn_after(batches), "batches": self.earlier + batches}
        lists = {key: list(self._first_state[key]) for key in ("digests", "samples")}
        return self._first_state | lists | now | {"stride": self.stride}

    def load(self, state: Mapping[str, Any]) -> None:
        """Raises `ValueError` if going on from there could repeat or lose anything."""
        self.data.check_resumes(state)
        self.seek(int(state["turn"]), int(state.get("batches", 0)))

    def seek(self, turn: int, earlier: int) -> None:
        self.shard = replace(self.shard, start=turn)
        self.earlier, self.handed, self.used = earlier, 0, 0

    def stop_at(self, turn: int) -> None:
        """Ends the pass before the plan's end."""
        self.shard = replace(self.shard, length=max(turn, self.shard.start))
