"""Several data sets read as one, in the order of a mix."""

import operator
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, SupportsIndex

from rondel._integers import integer
from rondel._native import Mix, in_order, shuffled


class Indexable(Protocol):
    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> Any: ...


@dataclass(frozen=True, init=False, repr=False, eq=False)
class MixedDataset:
    """A data set whose item `turn` comes from the source that `mix` gives that turn to.

    `datasets` is a list with one for each source, or a dict of names. Each needs only
    `__len__` and `__getitem__`, and must keep its length.

    By default the data set ends just before a source runs out; `length` ends it sooner.
    With `repeat=True` and a `length`, a source that runs out starts a new epoch. With a
    `seed`, each source is read in a different pseudo-random order in each of its epochs.

    >>> "".join(MixedDataset(["abcdef", "XY"], Mix([3, 1])))
    'abXcdeYf'
    """

    __module__ = "rondel"

    mix: Mix
    repeat: bool
    seed: int | None
    _datasets: tuple[Indexable, ...]
    _sizes: tuple[int, ...]
    _length: int

    def __init__(
        self,
        datasets: Iterable[Indexable] | Mapping[str, Indexable],
        mix: Mix,
        length: SupportsIndex | None = None,
        repeat: bool = False,
        seed: SupportsIndex | None = None,
    ) -> None:
        if not isinstance(mix, Mix):
            raise TypeError(f"mix has the type {type(mix).__name__}; expected a rondel.Mix")
        if repeat not in (True, False, None):
            raise TypeError(f"repeat is {repeat!r}; expected True or False")
        datasets = _in_order(datasets, mix.names)
        sizes = tuple(map(len, datasets))
        vars(self).update(
            mix=mix,
            repeat=bool(repeat),
            seed=None if seed is None else integer("seed", seed, 0, 2**64 - 1),
            _datasets=datasets,
            _sizes=sizes,
            _length=_length(mix, sizes, length, repeat),
        )

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, turn: SupportsIndex) -> Any:
        turn = operator.index(turn)
        if not -self._length <= turn < self._length:
            raise IndexError(f"turn {turn} is outside a data set of {self._length}")
        source, position = self.mix[turn % self._length]
        size, seed = self._sizes[source], self.seed
        item = position % size if seed is None else shuffled(position, size, seed, source)
        return self._datasets[source][item]

    def __repr__(self) -> str:
        options = f"length={self._length}, repeat={self.repeat}, seed={self.seed}"
        return f"MixedDataset(<{len(self._sizes)} data sets>, {self.mix!r}, {options})"


def _in_order(
    datasets: Iterable[Indexable] | Mapping[str, Indexable], names: list[str]
) -> tuple[Indexable, ...]:
    """One data set for each of the mix's sources."""
    datasets = tuple(in_order("data set", datasets, names) or datasets)
    if len(datasets) != len(names):
        raise ValueError(f"there are {len(names)} sources but {len(datasets)} data sets")
    for name, dataset in zip(names, datasets, strict=True):
        if not (hasattr(dataset, "__len__") and hasattr(dataset, "__getitem__")):
            kind = type(dataset).__name__
            raise TypeError(f"source {name!r} has the type {kind}; expected an indexable data set")
    return datasets


def _length(mix: Mix, sizes: tuple[int, ...], length: SupportsIndex | None, repeat: bool) -> int:
    """How many turns to serve, after checking that the sources can serve them."""
    for _, weights in mix.phases if 0 in sizes else ():
        for source, weight in enumerate(weights):
            if weight and not sizes[source]:
                raise ValueError(f"source {mix.names[source]!r} is empty, but its weight is not 0")
    if length is None:
        if repeat:
            raise ValueError("repeat=True never runs out, so it needs a length")
        return min(mix.until_exhausted(sizes), sys.maxsize)
    length = integer("length", length, 0, sys.maxsize)
    if not repeat and length > (most := mix.until_exhausted(sizes)):
        name = mix.names[mix[most][0]]
        raise ValueError(
            f"length is {length}, but source {name!r} runs out after {most} turns;"
            " pass repeat=True to read it again"
        )
    return length
