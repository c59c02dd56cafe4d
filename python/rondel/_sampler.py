"""One rank's turns in a distributed job, resumable on any number of ranks."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import SupportsIndex

from rondel._integers import integer
from rondel._native import Skips, block_of

Stretches = Iterable[tuple[SupportsIndex, SupportsIndex] | range]


def skips_of(stretches: Stretches) -> Skips:
    pairs = []
    for it in stretches:
        pair = (it.start, it.stop) if isinstance(it, range) and it.step == 1 else it
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise TypeError(f"skip has {it!r}; expected a list of pairs, such as [(1000, 1064)]")
        start, stop = (integer("a skipped turn", turn, 0, sys.maxsize) for turn in pair)
        pairs.append((start, stop))
    return Skips(pairs)


@dataclass(frozen=True)
class ShardSampler:
    """Yields the turns of one rank, from turn `start` on, for a `DataLoader`'s `sampler`.

    A step takes the next `batch_size * world_size` turns, and gives each rank one block of
    `batch_size`. Which rank gets which block rotates by a hash of the step's first turn:
    a mix is periodic, so a fixed block could hide a source from a rank for good.

    Every rank gets the same number of whole batches. Turns after the last whole step, of
    which there are fewer than `batch_size * world_size`, are left out and never padded.
    It steps over the turns in `skip`, as a `MixedDataset` has them. `rondel.torch.Sampler` yields
    the same turns, and keeps its own state.

    >>> sampler = ShardSampler(100, batch_size=8, rank=0, world_size=4)
    >>> len(sampler), sampler.turn_after(2)
    (24, 64)
    """

    __module__ = "rondel"

    length: int
    batch_size: int
    rank: int = 0
    world_size: int = 1
    start: int = 0
    skip: Stretches = field(default=(), repr=False)

    def __post_init__(self) -> None:
        length = integer("length", self.length, 0, sys.maxsize)
        world_size = integer("world_size", self.world_size, 1, sys.maxsize)
        vars(self).update(
            length=length,
            batch_size=integer("batch_size", self.batch_size, 1, sys.maxsize),
            rank=integer("rank", self.rank, 0, world_size - 1),
            world_size=world_size,
            start=integer("start", self.start, 0, length),
            skip=tuple(skips_of(self.skip).ranges),
        )

    @cached_property
    def _skips(self) -> Skips:
        return skips_of(self.skip)

    @cached_property
    def _steps(self) -> int:
        kept = self._skips.kept_before(self.length) - self._skips.kept_before(self.start)
        return kept // (self.batch_size * self.world_size)

    def __len__(self) -> int:
        return self._steps * self.batch_size

    def __iter__(self) -> Iterator[int]:
        for step in range(self._steps):
            yield from self.turns(step)

    def turns(self, step: int) -> Iterable[int]:
        """This rank's batch in a step, counted from here."""
        first = self._kept_before(step)
        first += self.batch_size * block_of(self.rank, self.world_size, self._skips.nth_kept(first))
        kept = range(first, first + self.batch_size)
        return map(self._skips.nth_kept, kept) if self.skip else kept

    def _kept_before(self, step: int) -> int:
        return self._skips.kept_before(self.start) + step * self.batch_size * self.world_size

    def turn_after(self, steps: int) -> int:
        """The `start` to resume from, once each rank has trained on `steps` batches from here.

        Count the batches trained on, not those loaded: a loader's workers read ahead.
        """
        steps = integer("steps", steps, 0, self._steps)
        return self._skips.nth_kept(self._kept_before(steps) - 1) + 1 if steps else self.start
