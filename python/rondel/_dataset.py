"""Several data sets read as one, in the order of a plan."""

import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple, Protocol, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from rondel._documents import Documents
from rondel._integers import integer
from rondel._native import Mix, Plan, in_order
from rondel._packed import Packed


class Indexable(Protocol):
    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> Any: ...


class Piece(NamedTuple):
    """Some tokens of a document, counted from its start, that a turn reads."""

    turn: int
    source: str
    document: int
    start: int
    stop: int
    # The document's file, if the source is packed from `Documents`.
    path: str | None


@dataclass(frozen=True, init=False, repr=False, eq=False)
class MixedDataset:
    """A `Plan` with its data: item `turn` is what the plan reads in that turn.

    `datasets` is a list with one for each source, or a dict of names. Each needs only
    `__len__` and `__getitem__`, and must keep its length. The other arguments are the plan's.

    >>> "".join(MixedDataset(["abcdef", "XY"], Mix([3, 1])))
    'abXcdeYf'
    >>> "".join(MixedDataset(["abcdef", "XY"], Mix([1, 1]), epochs=[1, 2], drain=True))
    'aXbYcXdYef'
    """

    __module__ = "rondel"

    mix: Mix
    repeat: bool
    seed: int | None
    plan: Plan
    _datasets: tuple[Indexable, ...]
    _is_plain: bool
    _watch: "_OrderWatch"

    def __init__(
        self,
        datasets: Iterable[Indexable] | Mapping[str, Indexable],
        mix: Mix,
        length: SupportsIndex | None = None,
        repeat: bool = False,
        seed: SupportsIndex | None = None,
        *,
        epochs: Any = None,
        drain: bool = False,
        block: SupportsIndex | None = None,
    ) -> None:
        if not isinstance(mix, Mix):
            raise TypeError(f"mix has the type {type(mix).__name__}; expected a rondel.Mix")
        datasets = _in_order(datasets, mix.names)
        length = None if length is None else integer("length", length, 0, sys.maxsize)
        sizes = [len(dataset) for dataset in datasets]
        plan = Plan(sizes, mix, length, repeat, seed, epochs=epochs, drain=drain, block=block)
        if seed is None or block is not None:
            _warn_of_sorted_rows(mix.names, datasets)
        vars(self).update(
            mix=mix,
            repeat=bool(repeat),
            seed=None if seed is None else int(seed),
            plan=plan,
            _datasets=datasets,
            _is_plain=epochs is None and not drain and block is None,
            _watch=_OrderWatch(plan),
        )

    def __len__(self) -> int:
        return min(self.plan.length, sys.maxsize)

    def __getitem__(self, turn: SupportsIndex) -> Any:
        source, _, item = self.plan[turn]
        return self._datasets[source][item]

    def __getitems__(self, turns: Sequence[int]) -> list[Any]:
        """A batch for PyTorch's `DataLoader`, with one read of each source that can do that."""
        self._watch.see(turns)
        if type(self).__getitem__ is not MixedDataset.__getitem__:
            return [self[turn] for turn in turns]
        batch = [None] * len(turns)
        for source, places, items in self.plan._groups(turns):
            dataset = self._datasets[source]
            read = getattr(dataset, "__getitems__", None)
            samples = read(items) if read else [dataset[item] for item in items]
            for place, sample in zip(places, samples, strict=True):
                batch[place] = sample
        return batch

    def locate(self, start: SupportsIndex, stop: SupportsIndex | None = None) -> list[Piece]:
        """The pieces of documents that one turn reads, or the turns from `start` up to `stop`.

        With `n` samples in a step on all ranks together, step `s` has those from `s * n` on.
        An item of a source that is not `Packed` has no pieces.
        """
        first, found = integer("start", start, 0, len(self)), []
        for turn in range(
            first, first + 1 if stop is None else integer("stop", stop, first, len(self))
        ):
            source, _, row = self.plan[turn]
            rows, name = self._datasets[source], self.mix.names[source]
            if isinstance(rows, Packed):
                files = rows.source if isinstance(rows.source, Documents) else None
                for piece in rows.packing[row]:
                    path = files.locate(piece[0])[0] if files else None
                    found.append(Piece(turn, name, *piece, path))
        return found

    def turns_of(self, source: str | SupportsIndex, document: SupportsIndex) -> NDArray[np.uint64]:
        """Every turn that reads a piece of a document, in order. The source is a name or an index.

        In a source that is not `Packed`, the documents are the items.
        """
        names = self.mix.names
        if isinstance(source, str) and names.count(source) != 1:
            raise ValueError(f"there is not exactly one source called {source!r}")
        number = names.index(source) if isinstance(source, str) else source
        rows = self._datasets[integer("source", number, 0, len(names) - 1)]
        items = rows.packing.rows_of(document) if isinstance(rows, Packed) else [document]
        turns = [self.plan.turns_of(number, item) for item in items]
        return np.sort(np.concatenate([np.empty(0, np.uint64), *turns]))

    def _digests(self) -> list[str | None]:
        """For each `Packed` source, a digest of all that decides its rows but the tokens."""
        return [rows._digest if isinstance(rows, Packed) else None for rows in self._datasets]

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "plan" not in state:  # as version 0.1 pickled it
            sizes, length = state.pop("_sizes"), state.pop("_length")
            plan = Plan(sizes, state["mix"], length, state["repeat"], state["seed"])
            state |= {"plan": plan, "_is_plain": True, "_watch": _OrderWatch(plan)}
        vars(self).update(state)

    def __repr__(self) -> str:
        # Grain checks a checkpoint by this, so what it was for the first five arguments must stay.
        options = f"{self.mix!r}, length={len(self)}, repeat={self.repeat}, seed={self.seed}"
        shown = options if self._is_plain else repr(self.plan)
        return f"MixedDataset(<{len(self._datasets)} data sets>, {shown})"


class _OrderWatch:
    """Warns once if a plan whose weights change is read in a shuffled order."""

    def __init__(self, plan: Plan) -> None:
        self.active, self.last_turn = plan._has_phases, plan.length - 1
        self.previous = self.batches = self.setbacks = 0

    def see(self, turns: Sequence[int]) -> None:
        if not self.active or not len(turns):
            return
        # A sampler may go back to pad the last batch, and goes back between epochs.
        inside = any(self.last_turn > a > b for a, b in pairwise(turns))
        self.setbacks += turns[0] < self.previous
        self.previous, self.batches = turns[-1], self.batches + 1
        if inside or self.setbacks > 2 + self.batches // 4:
            self.active = False
            warnings.warn(
                "this plan has several phases, but its turns are being read in a shuffled order,"
                " which mixes late phases into early steps. The cause is a sampler that shuffles:"
                " shuffle=True, or the default of Trainer or Lightning. Use rondel.torch.Sampler,"
                " and shuffle with the plan's seed",
                stacklevel=3,
            )


def _warn_of_sorted_rows(names: list[str], datasets: Iterable[Indexable]) -> None:
    for name, rows in zip(names, datasets, strict=True):
        if isinstance(rows, Packed) and rows.packing.method == "best-fit":
            warnings.warn(
                f"the best-fit rows of {name!r} are sorted by their longest piece, which is no"
                " order to train in; pass a seed, and no block",
                stacklevel=3,
            )
            return


def _in_order(
    datasets: Iterable[Indexable] | Mapping[str, Indexable], names: list[str]
) -> tuple[Indexable, ...]:
    """One data set for each of the mix's sources."""
    ordered: tuple[Any, ...] = tuple(in_order("data set", datasets, names) or datasets)
    if len(ordered) != len(names):
        raise ValueError(f"there are {len(names)} sources but {len(ordered)} data sets")
    # PyTorch gives even an iterable data set a `__getitem__`, which only raises.
    unusable = getattr(sys.modules.get("torch.utils.data"), "Dataset", None)
    for name, dataset in zip(names, ordered, strict=True):
        read = getattr(type(dataset), "__getitem__", None)
        if not (read and hasattr(dataset, "__len__")) or (
            unusable and read is unusable.__getitem__
        ):
            raise TypeError(
                f"source {name!r} has the type {type(dataset).__name__};"
                " expected an indexable data set, not one that can only be iterated"
            )
    return ordered
