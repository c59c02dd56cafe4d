"""A loader and a sampler for PyTorch that resume exactly. `import rondel` leaves this out."""

# mypy: disable-error-code="import-not-found"

from collections.abc import Iterator, Mapping
from typing import Any

from rondel import _ranks, _readers, _torchdata
from rondel._agreement import Agreement
from rondel._dataset import MixedDataset
from rondel._loader import Loader
from rondel._place import Place

try:
    from torch.utils.data import DistributedSampler
except ModuleNotFoundError:  # Tools that walk a package import every module of it.
    DistributedSampler = object  # type: ignore[assignment, misc, unused-ignore]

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
        self._uses_world = group is None and (rank, world_size) == (None, None)
        share = _ranks.find(rank, world_size, group, ())
        self._place = Place(data, batch_size, *share)
        self._agreement = Agreement(self._place)
        super().__init__(data, share.world_size, share.rank, shuffle=False, drop_last=True)
        self._yielded = 0
        # Where the next pass starts, with the batches before it, if not where this one did.
        self._next_pass: tuple[int, int] | None = None
        self._told_length: int | None = None
        # It waits for the first turn, since Lightning hides an error in starting a loader.
        self._refusal: str | None = None

    def __len__(self) -> int:
        """The length of the whole pass. A framework counts the batches before a resume in that."""
        place = self._place
        self._told_length = (place.earlier + place.batches) * place.shard.batch_size
        return self._told_length

    def __iter__(self) -> Iterator[int]:
        """Starts at the loaded turn. Once that pass has ended, the next starts at turn 0."""
        _readers.check(self, self._place.shard)
        if self._uses_world:
            _ranks.check_world(self._place.shard.world_size)
        self._agreement.check()
        if not _readers.restoring(self) and self._next_pass:
            self._place.seek(*self._next_pass)
            self._next_pass = None
        self._yielded = 0
        return self._turns()

    def _turns(self) -> Iterator[int]:
        for turn in self._place.shard:
            if self._refusal:
                raise ValueError(self._refusal)
            # Workers fetch the first batches before the training loop has begun.
            if self._yielded % self._place.shard.batch_size == 0 and not self._place.shard.start:
                _readers.check_loaded()
            self._yielded += 1
            yield turn
        self._next_pass = self._next_pass or (0, 0)

    def state_dict(self, batches: int | None = None) -> dict[str, Any]:
        """The state after the batches yielded so far, which is the same on every rank.

        `StatefulDataLoader` allows for the batches that its workers read ahead. With any other
        loader, pass how many `batches` have been trained on since this pass started or resumed.
        """
        yielded = self._yielded // self._place.shard.batch_size
        return self._place.state(yielded if batches is None else batches)

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Raises `ValueError` if this sampler's plan could repeat or skip items from there on."""
        told, batch_size = self._told_length, self._place.shard.batch_size
        self._place.load(state)
        self._yielded, self._next_pass = 0, None
        if restored := _readers.restoring(self):
            self._allow_for(restored)
        if told is not None and told < len(self) and _readers.is_under_lightning():
            self._refusal = (
                f"with this state the sampler's length grows from {told // batch_size} to"
                f" {len(self) // batch_size} batches, but Lightning would stop at the old length,"
                " before the plan's end; use rondel.lightning.DataModule"
            )

    def _allow_for(self, restored: _torchdata.Restored) -> None:
        """`StatefulDataLoader` may go on to replay some batches, and then to start another pass."""
        turn, earlier, now = self._place.shard.start, self._place.earlier, self._place.stride
        # A state from before strides were saved shows its average one.
        stride, replayed = (
            restored.sampler.get("stride", turn // earlier if earlier else now),
            restored.replayed,
        )
        reached = _torchdata.turn_after(restored.sampler, replayed * stride)
        if replayed and (stride != now or reached != self._place.shard.turn_after(replayed)):
            raise ValueError(
                f"with snapshot_every_n_steps, the loader would replay {replayed} batches, but"
                " those now have other turns; load this state with rondel.torch.Loader"
            )
        if restored.finished:
            self._next_pass = (reached, earlier + replayed)
