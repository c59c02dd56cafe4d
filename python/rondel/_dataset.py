"""Several data sets read as one, in the order of a plan."""

import enum
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from rondel._integers import integer, position
from rondel._native import Mix, Plan, Run, Skips, groups, in_order, unreached
from rondel._order import OrderWatch
from rondel._packed import Packed
from rondel._sampler import Stretches, skips_of
from rondel._sources import Unread
from rondel._tokens import Tokens

# Stored pickles name this.
_OrderWatch = OrderWatch


_STATE_KEYS = ("version", "plan", "turn", "skip", "digests", "samples")


class _Default(enum.Enum):
    SEED = "0 if a source has best-fit rows, and otherwise None"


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
    `__len__` and `__getitem__`, and must keep its length. Most other arguments are the plan's.

    Best-fit rows come longest piece first, so with such a source the `seed` defaults to 0. Loaders
    step over the turns in `skip`, a list of `(start, stop)`. `exclude` gives, by the name of a
    packed source, documents whose tokens become padding.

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
    skip: tuple[tuple[int, int], ...] = ()
    # Pairs of a source's index and its excluded documents.
    _excluded: tuple[tuple[int, frozenset[int]], ...] = ()

    def __init__(
        self,
        datasets: Iterable[Indexable] | Mapping[str, Indexable],
        mix: Mix,
        length: SupportsIndex | None = None,
        repeat: bool = False,
        seed: SupportsIndex | _Default | None = _Default.SEED,
        *,
        epochs: Any = None,
        drain: bool = False,
        block: SupportsIndex | None = None,
        skip: Stretches = (),
        exclude: Mapping[str, Iterable[SupportsIndex]] | None = None,
    ) -> None:
        if not isinstance(mix, Mix):
            raise TypeError(f"mix has the type {type(mix).__name__}; expected a rondel.Mix")
        datasets = _in_order(datasets, mix.names)
        length = None if length is None else integer("length", length, 0, sys.maxsize)
        sizes = [len(dataset) for dataset in datasets]
        if seed is _Default.SEED:
            packings = (rows.packing for rows in datasets if isinstance(rows, Packed))
            seed = 0 if any(packing.method == "best-fit" for packing in packings) else None
        plan = Plan(sizes, mix, length, repeat, seed, epochs=epochs, drain=drain, block=block)
        if length is None and (turn := unreached(plan)) is not None:
            raise ValueError(
                f"the weights change at turn {turn}, but the plan ends after {plan.length} turns;"
                f" give it more epochs or drain=True, or pass length={plan.length} to stop there"
            )
        is_plain = epochs is None and not drain and block is None
        options = {"repeat": bool(repeat), "seed": None if seed is None else int(seed)}
        self._adopt(datasets, plan, skips_of(skip), exclude or {}, _is_plain=is_plain, **options)

    def _adopt(
        self,
        datasets: tuple[Indexable, ...],
        plan: Plan,
        skips: Skips,
        exclude: Mapping[str, Iterable[SupportsIndex]],
        **options: Any,
    ) -> None:
        vars(self).update(options, mix=plan.mix, plan=plan, _datasets=datasets)
        excluded = tuple(self._exclusion(name, documents) for name, documents in exclude.items())
        vars(self).update(skip=tuple(skips.ranges), _excluded=excluded)
        if self.skip or excluded:
            _ = self._run  # It refuses a turn or a document that does not exist.

    def _exclusion(
        self, name: str, documents: Iterable[SupportsIndex]
    ) -> tuple[int, frozenset[int]]:
        source = self._index(name)
        if not isinstance(self._datasets[source], Packed):
            raise ValueError(f"source {name!r} is not Packed, so it has no documents to exclude")
        return source, frozenset(integer("document", it, 0, sys.maxsize) for it in documents)

    @property
    def datasets(self) -> tuple[Indexable, ...]:
        """Each source's data set, in the mix's order."""
        return self._datasets

    def __len__(self) -> int:
        return min(self.plan.length, sys.maxsize)

    def __getitem__(self, turn: SupportsIndex) -> Any:
        source, _, item = self.plan[turn]
        return self._blanked(source, item, self._datasets[source][item])

    def __getitems__(self, turns: Sequence[int]) -> list[Any]:
        """A batch for PyTorch's `DataLoader`, with one read of each source that can do that."""
        self._order.see(turns)
        if self.skip and (skipped := [turn for turn in turns if turn % len(self) in self._skips]):
            raise ValueError(
                f"turn {skipped[0]} is skipped, but this loader reads it; use rondel.torch.Loader,"
                " or give ShardSampler the data's skip"
            )
        if type(self).__getitem__ is not MixedDataset.__getitem__:
            return [self[turn] for turn in turns]
        batch = [None] * len(turns)
        for source, places, items in groups(self.plan, turns):
            dataset = self._datasets[source]
            read = getattr(dataset, "__getitems__", None)
            samples = read(items) if read else [dataset[item] for item in items]
            for place, item, sample in zip(places, items, samples, strict=True):
                batch[place] = self._blanked(source, item, sample)
        return batch

    def _blanked(self, source: int, item: int, sample: Any) -> Any:
        if self._excluded and source in self._exclusions:
            rows: Any = self._datasets[source]
            rows.blank(item, sample, self._exclusions[source])
        return sample

    def locate(self, start: SupportsIndex, stop: SupportsIndex | None = None) -> list[Piece]:
        """The pieces of documents that one turn reads, or the turns from `start` up to `stop`.

        A skipped turn has none, and nor has an item of a source that is not `Packed`.
        """
        first, names, found = integer("start", start, 0, len(self)), self.mix.names, list[Piece]()
        end = first + 1 if stop is None else integer("stop", stop, first, len(self))
        for turn in range(first, end):
            source, _, row = self.plan[turn]
            rows = self._datasets[source]
            if isinstance(rows, Packed) and turn not in self._skips:
                pieces = rows.packing[row]
                found += (Piece(turn, names[source], *it, rows.path_of(it[0])) for it in pieces)
        return found

    def turns_of(self, source: str | SupportsIndex, document: SupportsIndex) -> NDArray[np.uint64]:
        """Every turn that reads a piece of a document, in order. The source is a name or an index.

        In a source that is not `Packed`, the documents are the items.
        """
        index = self._index(source)
        if isinstance(rows := self._datasets[index], Packed):
            document = position("document", document, rows.rows.packing.documents)
        turns = self._run.turns_of(index, integer("document", document, 0, 2**64 - 1))
        return np.array(turns, np.uint64)

    def tokens(self, turn: SupportsIndex) -> dict[str, int]:
        """The tokens that each source of `Packed` rows or of `Tokens` has given before a turn.

        Each row counts for its source's mean, which is exact for whole epochs.
        """
        turn, tokens = integer("turn", turn, 0, len(self)), {}
        given = zip(self._run.counts(turn), self._run.trained(turn), strict=True)
        for name, source, (count, packed) in zip(
            self.mix.names, self._datasets, given, strict=True
        ):
            if packed is not None:
                tokens[name] = packed
            elif isinstance(source, Tokens):
                tokens[name] = count * source.length
        return tokens

    def unread(self, turn: SupportsIndex) -> dict[str, Unread]:
        """By the name of each packed source, what no earlier turn read of its epoch under way.

        Each is a source for `Packed`. What was skipped or excluded stays out.
        """
        turn = integer("turn", turn, 0, len(self))
        return {
            name: rows.left(self._run.unread(self._index(name), turn))
            for name, rows in zip(self.mix.names, self._datasets, strict=True)
            if isinstance(rows, Packed)
        }

    def first_state(self) -> dict[str, Any]:
        """What a loader saves at turn 0: the plan, the skips, and what each source is known by."""
        return dict(json.loads(self._run.state(self._identities)))

    def check_resumes(self, state: Mapping[str, Any]) -> None:
        """Raises `ValueError` if going on from a loader's state could repeat or lose anything."""
        known = {key: state[key] for key in _STATE_KEYS if key in state}
        try:
            self._run.check_resumes(self._identities, json.dumps(known, default=int))
        except ValueError as error:
            if self.seed == 0 and "plan" in known and json.loads(known["plan"])["seed"] is None:
                raise ValueError(f"{error}. That run was not shuffled: pass seed=None") from None
            raise

    def _index(self, source: str | SupportsIndex) -> int:
        names = self.mix.names
        if not isinstance(source, str):
            return integer("source", source, 0, len(names) - 1)
        if names.count(source) != 1:
            raise ValueError(f"there is not exactly one source called {source!r}")
        return names.index(source)

    @cached_property
    def _run(self) -> Run:
        sources = [
            (rows.rows.packing, list(self._exclusions.get(at, ())))
            if isinstance(rows, Packed)
            else None
            for at, rows in enumerate(self._datasets)
        ]
        return Run(self.plan, self._skips, sources)

    @cached_property
    def _identities(self) -> list[tuple[str | None, str | None, list[str]]]:
        return [
            it.identity
            if isinstance(it, Packed)
            else (None, it.sample if isinstance(it, Tokens) else None, [])
            for it in self._datasets
        ]

    @cached_property
    def _skips(self) -> Skips:
        return skips_of(self.skip)

    @cached_property
    def _exclusions(self) -> dict[int, frozenset[int]]:
        return dict(self._excluded)

    @cached_property
    def _order(self) -> OrderWatch:
        return OrderWatch(self.plan)

    def __getstate__(self) -> dict[str, Any]:
        derived = {
            name for name, it in vars(MixedDataset).items() if isinstance(it, cached_property)
        }
        return {name: value for name, value in vars(self).items() if name not in derived}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "plan" not in state:  # as version 0.1 pickled it
            sizes, length = state.pop("_sizes"), state.pop("_length")
            plan = Plan(sizes, state["mix"], length, state["repeat"], state["seed"])
            state |= {"plan": plan, "_is_plain": True}
        vars(self).update(state)

    def __repr__(self) -> str:
        # Grain checks a checkpoint by this, so what it was for the first five arguments must stay.
        options = f"{self.mix!r}, length={len(self)}, repeat={self.repeat}, seed={self.seed}"
        shown = options if self._is_plain else repr(self.plan)
        return f"MixedDataset(<{len(self._datasets)} data sets>, {shown})"


def dataset_of(
    datasets: Iterable[Indexable], plan: Plan, skips: Skips, exclude: Mapping[str, Iterable[int]]
) -> MixedDataset:
    """That of a plan which is made already, for these data sets."""
    data, seed = MixedDataset.__new__(MixedDataset), json.loads(plan.to_json())["seed"]
    options = {"repeat": False, "seed": None if seed is None else int(seed), "_is_plain": False}
    data._adopt(tuple(datasets), plan, skips, exclude, **options)
    return data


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
