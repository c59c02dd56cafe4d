"""A loader and a sampler for PyTorch that resume exactly. `import rondel` leaves this out."""

# mypy: disable-error-code="import-not-found"

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from rondel import _ranks, _readers
from rondel._dataset import MixedDataset
from rondel._native import Plan
from rondel._sampler import ShardSampler

try:
    from torch.utils.data import DataLoader, DistributedSampler
except ModuleNotFoundError:  # Tools that walk a package import every module of it.
    DataLoader = DistributedSampler = object  # type: ignore[assignment, misc, unused-ignore]

__all__ = ["Loader", "Sampler"]


class Sampler(DistributedSampler):  # type: ignore[misc, type-arg, unused-ignore]
    """Yields one rank's turns of a `MixedDataset`, in order, for a loader with this `batch_size`.

    Each step takes the next `batch_size * world_size` turns, as `ShardSampler` describes. The rank
    and the world size are data-parallel ones. They default to those of `group`, a `DeviceMesh` or
    a process group, or else to those of all processes, or else to 0 of 1.

    Its state is the plan and the next global turn, and loads on any world size and batch size.
    It is a `DistributedSampler` so that Lightning neither replaces it nor shards it again.
    """

    def __init__(
        self,
        data: MixedDataset,
        batch_size: int,
        rank: int | None = None,
        world_size: int | None = None,
        *,
        group: Any = None,
    ) -> None:
        if not isinstance(getattr(data, "plan", None), Plan):
            raise TypeError(f"data has the type {type(data).__name__}; expected a MixedDataset")
        if group is not None and (rank, world_size) != (None, None):
            raise ValueError("group gives the rank and the world size; expected it or them")
        self._uses_world = group is None and (rank, world_size) == (None, None)
        if rank is None or world_size is None:
            share = _ranks.of_world() if group is None else _ranks.of_group(group)
            rank = share.rank if rank is None else rank
            world_size = share.world_size if world_size is None else world_size
        self._shard = ShardSampler(len(data), batch_size, rank, world_size)
        super().__init__(data, world_size, rank, shuffle=False, drop_last=True)
        # A loader may ask for the state after every batch, so these are made once.
        self._plan, self._json = data.plan, data.plan.to_json()
        self._digests = data._digests() if isinstance(data, MixedDataset) else []
        # The batches before the shard's start, and the turns yielded since.
        self._earlier, self._yielded = 0, 0
        # Where the next pass starts, with the batches before it, if not where this one did.
        self._next_pass: tuple[int, int] | None = None
        self._told_length: int | None = None

    def __len__(self) -> int:
        """The length of the whole pass. A framework counts the batches before a resume in that."""
        self._told_length = self._earlier * self._shard.batch_size + len(self._shard)
        return self._told_length

    def __iter__(self) -> Iterator[int]:
        """Starts at the loaded turn. Once that pass has ended, the next starts at turn 0."""
        self._check_setup()
        if self._next_pass and not _readers.restoring(self):
            self._seek(*self._next_pass)
        self._yielded = 0
        return self._turns()

    def _turns(self) -> Iterator[int]:
        for turn in self._shard:
            self._yielded += 1
            yield turn
        self._next_pass = self._next_pass or (0, 0)

    def state_dict(self, batches: int | None = None) -> dict[str, Any]:
        """The state after the batches yielded so far, which is the same on every rank.

        `StatefulDataLoader` allows for the batches that its workers read ahead. With any other
        loader, pass how many `batches` have been trained on since this pass started or resumed.
        """
        if batches is None:
            batches = self._yielded // self._shard.batch_size
        return {
            "plan": self._json,
            "turn": self._shard.turn_after(batches),
            "batches": self._earlier + batches,
            "stride": self._stride,
        } | ({"digests": self._digests} if any(self._digests) else {})

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Raises `ValueError` if this sampler's plan could repeat or skip items from there on."""
        turn, earlier = state["turn"], state.get("batches", 0)
        saved = Plan.from_json(state["plan"])
        self._check_digests(saved, turn, state.get("digests", []))
        self._plan.check_resumes(saved, turn)
        told, batch_size = self._told_length, self._shard.batch_size
        self._seek(turn, earlier)
        if restored := _readers.restoring(self):
            self._allow_for(restored)
        if told is not None and told < len(self):
            warnings.warn(
                "the sampler's length was read before its state was loaded, and has now grown from"
                f" {told // batch_size} to {len(self) // batch_size} batches. Lightning would stop"
                " at the old length, before the plan's end; use rondel.lightning.DataModule",
                stacklevel=2,
            )

    def _check_digests(self, saved: Plan, turn: int, digests: list[str | None]) -> None:
        """A source that has not been read yet may change, as its size may."""
        before = zip(saved.names, saved.counts(turn), digests, strict=False)
        now = zip(self._plan.names, self._digests, strict=False)
        for (name, read, digest), (new_name, new_digest) in zip(before, now, strict=False):
            if read and name == new_name and digest not in (None, new_digest):
                raise ValueError(
                    f"cannot resume at turn {turn}: the packed source {name!r} has changed, in the"
                    " lengths of its documents or in its arguments; add new data as a new source"
                )

    def _allow_for(self, restored: _readers.Restored) -> None:
        """`StatefulDataLoader` may go on to replay some batches, and then to start another pass."""
        turn, earlier, replayed = self._shard.start, self._earlier, restored.replayed
        # A state from before strides were saved shows its average one.
        stride = restored.sampler.get("stride", turn // earlier if earlier else self._stride)
        if replayed and stride != self._stride:
            raise ValueError(
                f"with snapshot_every_n_steps, the loader would replay {replayed} batches, but all"
                f" ranks now take {self._stride} turns at a time, not {stride};"
                " load this state with rondel.torch.Loader"
            )
        if restored.finished:
            self._next_pass = (turn + replayed * stride, earlier + replayed)

    @property
    def _stride(self) -> int:
        return self._shard.batch_size * self._shard.world_size

    def _seek(self, turn: int, earlier: int) -> None:
        self._shard = replace(self._shard, start=turn)
        self._earlier, self._yielded, self._next_pass = earlier, 0, None

    def _check_setup(self) -> None:
        _readers.check(self, self._shard)
        _readers.restoring(self)
        if self._uses_world and _ranks.of_world().world_size > self._shard.world_size:
            raise ValueError(
                "the sampler was made before init_process_group, so every rank would read the"
                " same turns; make it afterwards"
            )


class _Continuing(Sampler):
    """A `Loader`'s sampler. Each pass goes on after the batches that the loader has handed out."""

    handed = 0
    is_in_loader = False

    def __iter__(self) -> Iterator[int]:
        self._check_setup()
        if _readers.find() and not self.is_in_loader:
            raise ValueError(
                "another loader is reading a Loader's sampler, so its state would not advance;"
                " do not pass the Loader to Accelerate's prepare"
            )
        return iter(replace(self._shard, start=self._shard.turn_after(self.handed)))


class Loader(DataLoader):  # type: ignore[misc, type-arg, unused-ignore]
    """A `DataLoader` that makes one pass over a plan, and keeps its own place.

    Its state loads on any world size, batch size and number of workers. It counts the batches that
    `optimizer` had been given at its latest step, so it may be saved in the middle of accumulating.
    Without an optimiser, it counts all that it has handed out.

    `rank`, `world_size` and `group` are as for `Sampler`, and the other options are `DataLoader`'s.
    It draws nothing from the global random generator, so resuming does not change dropout.
    """

    def __init__(
        self,
        data: MixedDataset,
        batch_size: int,
        *,
        optimizer: Any = None,
        rank: int | None = None,
        world_size: int | None = None,
        group: Any = None,
        **options: Any,
    ) -> None:
        import torch

        self._turns = _Continuing(data, batch_size, rank, world_size, group=group)
        self._generator = torch.Generator()
        options = {"generator": self._generator} | options
        super().__init__(data, batch_size, sampler=self._turns, **options)
        # The batches that have reached the optimiser, or `None` if nobody tells us.
        self._used: int | None = None
        if optimizer is not None:
            self._stepped()
            # Accelerate and Lightning wrap the optimiser that takes the steps.
            inner = getattr(optimizer, "optimizer", optimizer)
            inner.register_step_post_hook(lambda *_: self._stepped())

    def __iter__(self) -> Iterator[Any]:  # type: ignore[override, unused-ignore]
        """Goes on after the last batch that was handed out, or from the loaded state."""
        import torch

        turns = self._turns
        # Workers get their seeds from this. Ranks that read the same turns get the same ones.
        start = (torch.initial_seed(), turns.rank, turns._shard.turn_after(turns.handed))
        self._generator.manual_seed(hash(start))
        turns.is_in_loader = True
        return self._counted(super().__iter__())

    def _counted(self, batches: Iterator[Any]) -> Iterator[Any]:
        for batch in batches:
            self._turns.handed += 1
            yield batch

    def _stepped(self) -> None:
        self._used = self._turns.handed

    def state_dict(self) -> dict[str, Any]:
        """The plan and the next turn, which are the same on every rank."""
        return self._turns.state_dict(self._turns.handed if self._used is None else self._used)

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Takes the state of a `Loader`, of a `Sampler`, or of a `StatefulDataLoader` with one.

        Raises `ValueError` if this loader's plan could repeat or skip items from there on.
        """
        self._turns.load_state_dict(state if "turn" in state else _unwrapped(state))
        self._turns.handed, self._used = 0, None if self._used is None else 0


def _unwrapped(state: Mapping[str, Any]) -> Mapping[str, Any]:
    """The sampler's state after the last batch that a `StatefulDataLoader` handed out."""
    sampler, _, replayed, _ = _readers.Restored.of(state)
    if replayed and "stride" not in sampler:
        raise ValueError(
            "this state was saved between two snapshots (snapshot_every_n_steps), by a release"
            " that kept no batch size; resume it once with its own loader and settings"
        )
    turn = sampler["turn"] + replayed * sampler.get("stride", 0)
    return {**sampler, "turn": turn, "batches": sampler["batches"] + replayed}
