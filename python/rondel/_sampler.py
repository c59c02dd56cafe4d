"""One rank's turns in a distributed job, resumable on any number of ranks."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass

from rondel._integers import integer
from rondel._native import block_of


@dataclass(frozen=True)
class ShardSampler:
    """Yields the turns of one rank, from turn `start` on, for a `DataLoader`'s `sampler`.

    A step takes the next `batch_size * world_size` turns, and gives each rank one block of
    `batch_size`. Which rank gets which block rotates by a hash of the step's first turn:
    a mix is periodic, so a fixed block could hide a source from a rank for good.

    Every rank gets the same number of whole batches. Turns after the last whole step, of
    which there are fewer than `batch_size * world_size`, are left out and never padded.
    `rondel.torch.Sampler` yields the same turns, and keeps its own state.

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

    def __post_init__(self) -> None:
        length = integer("length", self.length, 0, sys.maxsize)
        world_size = integer("world_size", self.world_size, 1, sys.maxsize)
        vars(self).update(
            length=length,
            batch_size=integer("batch_size", self.batch_size, 1, sys.maxsize),
            rank=integer("rank", self.rank, 0, world_size - 1),
            world_size=world_size,
            start=integer("start", self.start, 0, length),
        )

    @property
    def _steps(self) -> int:
        return (self.length - self.start) // (self.batch_size * self.world_size)

    def __len__(self) -> int:
        return self._steps * self.batch_size

    def __iter__(self) -> Iterator[int]:
        for first in range(
            self.start, self.turn_after(self._steps), self.batch_size * self.world_size
        ):
            block = block_of(self.rank, self.world_size, first)
            yield from range(first + block * self.batch_size, first + (block + 1) * self.batch_size)

    def turn_after(self, steps: int) -> int:
        """The `start` to resume from, once each rank has trained on `steps` batches from here.

        Count the batches trained on, not those loaded: a loader's workers read ahead.
        """
        steps = integer("steps", steps, 0, self._steps)
        return self.start + steps * self.batch_size * self.world_size
