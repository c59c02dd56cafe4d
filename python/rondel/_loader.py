"""A `DataLoader` that keeps its own place in a plan."""

# mypy: disable-error-code="import-not-found"

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from rondel import _batches, _ranks
from rondel._agreement import Agreement
from rondel._dataset import MixedDataset
from rondel._isolation import Isolation
from rondel._place import Place
from rondel._steps import Steps
from rondel._torchdata import unwrapped

try:
    from torch.utils.data import DataLoader, DistributedSampler
except ModuleNotFoundError:  # Tools that walk a package import every module of it.
    DataLoader = DistributedSampler = object  # type: ignore[assignment, misc, unused-ignore]

# No step takes more batches than this on one rank.
_MAX_ACCUMULATION = 1 << 14


class _Turns(DistributedSampler):  # type: ignore[misc, type-arg, unused-ignore]
    """A `Loader`'s sampler. As a `DistributedSampler`, Lightning does not share it out again."""

    def __init__(self, place: Place) -> None:
        super().__init__(
            place.data, place.shard.world_size, place.shard.rank, False, drop_last=True
        )
        self.place, self.is_in_loader = place, False

    def __len__(self) -> int:
        """A framework counts the batches before a resume too."""
        return (self.place.earlier + self.place.batches) * self.place.shard.batch_size

    def __iter__(self) -> Iterator[int]:
        if not self.is_in_loader:
            raise ValueError(
                "something else is reading a Loader's sampler, so its state would not advance;"
                " do not pass the Loader to Accelerate's prepare"
            )
        return self.place.turns_from(self.place.handed)


class Loader(DataLoader):  # type: ignore[misc, type-arg, unused-ignore]
    """A `DataLoader` that makes one pass over a plan, and keeps its own place.

    Its state loads on any world size, batch size and number of workers. It counts the batches that
    `optimizer` had been given at its latest step, so it may be saved in the middle of accumulating.
    Without an optimiser, it counts all that it has handed out.

    Given a transformers `model`, it makes the batches that the model needs, and checks before the
    first that pieces do not see each other. Call the model as `model(**batch)`.

    `rank`, `world_size` and `group` are as for `Sampler`, and the other options are `DataLoader`'s.
    It draws nothing from the global random generator, so resuming does not change dropout.
    """

    __module__ = "rondel.torch"

    def __init__(
        self,
        data: MixedDataset,
        batch_size: int,
        *,
        optimizer: Any = None,
        model: Any = None,
        rank: int | None = None,
        world_size: int | None = None,
        group: Any = None,
        **options: Any,
    ) -> None:
        import torch

        if model is not None and not isinstance(model, torch.nn.Module):
            raise TypeError(
                f"model has the type {type(model).__name__}; expected a torch.nn.Module"
            )
        if not options.get("in_order", True) and options.get("num_workers", 0) > 1:
            raise ValueError(
                "in_order=False hands on batches as workers finish them; expected True"
            )
        self._steps, self._model = None if optimizer is None else Steps(optimizer), model
        self._uses_world = group is None and (rank, world_size) == (None, None)
        self.place = Place(
            data, batch_size, *_ranks.find(rank, world_size, group, self._parameters())
        )
        self._agreement = Agreement(self.place)

        self._is_blind = model is None and options.get("collate_fn") is None
        self._check_model()
        self.isolation: Isolation | None = None
        if models := [] if model is None else _batches.models_in(model):
            collate = _batches.Collate.of(
                models[0], self.place.data.datasets, options.get("collate_fn")
            )
            if collate:
                options["collate_fn"] = collate
                self.isolation = Isolation(model, collate) if collate.isolate else None

        self._turns, self._generator = _Turns(self.place), torch.Generator()
        super().__init__(
            data, batch_size, sampler=self._turns, **{"generator": self._generator} | options
        )
        self._passes, self._is_finished = 0, False

    @property
    def turn(self) -> int:
        """The first turn that no optimiser step has used."""
        self._note_steps()
        return self.place.turn

    @property
    def left(self) -> int:
        """How many batches are still to come."""
        return self.place.batches - self.place.handed

    @property
    def turns(self) -> list[int]:
        """The turn of each sample in the latest batch."""
        return list(self.place.shard.turns(self.place.handed - 1)) if self.place.handed else []

    @property
    def sources(self) -> list[str]:
        """The name of each one's source."""
        names = self.place.data.plan.names
        return [names[self.place.data.plan[turn][0]] for turn in self.turns]

    def __iter__(self) -> Iterator[Any]:  # type: ignore[override, unused-ignore]
        """Starts after the latest step. Gradients from any later batch are dropped."""
        import torch

        place = self.place
        self._note_steps()
        if self._is_finished or 0 < place.used == place.batches:
            raise ValueError(
                "this Loader has made its pass, and a plan is only one; give the plan its epochs"
            )
        if not self._passes:
            self._check_setup()
        if self._steps and place.handed > place.used:
            self._steps.optimizer.zero_grad()
        place.handed, self._passes = place.used, self._passes + 1
        # Workers get their seeds from this. Ranks that read the same turns get the same ones.
        self._generator.manual_seed(hash((torch.initial_seed(), place.shard.rank, place.turn)))
        return self._counted(self._inside(super().__iter__), self._passes)

    def _counted(self, batches: Iterator[Any], number: int) -> Iterator[Any]:
        while number == self._passes:
            self._note_steps()
            try:
                batch = self._inside(batches.__next__)
            except StopIteration:
                self._is_finished = True
                self._check_steps(is_overdue=self.place.turn == 0 and self.place.handed > 1)
                return
            self.place.handed += 1
            if self.place.handed - self.place.used > _MAX_ACCUMULATION:
                self._check_steps(is_overdue=True)
            yield batch
        raise ValueError("the Loader has begun another pass, or loaded a state, during this one")

    def _inside(self, work: Callable[[], Any]) -> Any:
        self._turns.is_in_loader = True
        try:
            return work()
        finally:
            self._turns.is_in_loader = False

    def state_dict(self) -> dict[str, Any]:
        """The plan and the next turn, which are the same on every rank."""
        self._note_steps()
        self._check_steps(is_overdue=False)
        return self.place.state(self.place.used)

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Takes the state of a `Loader`, of a `Sampler`, or of a `StatefulDataLoader` with one.

        Raises `ValueError` if this loader's plan could repeat or skip items from there on.
        """
        self.place.load(state if "turn" in state else unwrapped(state))
        self._passes, self._is_finished = self._passes and self._passes + 1, False
        if self._steps:
            self._steps.restart()

    def _note_steps(self) -> None:
        if self._steps is None or self._steps.has_stepped():
            self.place.used = self.place.handed

    def _check_steps(self, is_overdue: bool) -> None:
        steps = self._steps
        if steps and self.place.handed and steps.is_idle and (is_overdue or steps.is_bypassed):
            raise ValueError(
                f"the Loader has handed out {self.place.handed} batches, but its optimizer has"
                " never stepped, so its state cannot advance; pass the one that steps, or none"
            )

    def _parameters(self) -> Iterator[Any]:
        yield from self._steps.parameters if self._steps else ()
        yield from () if self._model is None else self._model.parameters()

    def _check_model(self) -> None:
        if (
            self._is_blind
            and _batches.is_loaded()
            and _batches.is_isolated(self.place.data.datasets)
        ):
            raise ValueError(
                "a transformers model lets the pieces of a row see each other unless its batches"
                " are made for it; pass model=, or a collate_fn of your own, or pack with"
                " isolate=False"
            )

    def _check_setup(self) -> None:
        if self._uses_world:
            _ranks.check_world(self.place.shard.world_size, self._parameters())
        self._agreement.check()
        self._check_model()
        self._check_isolation()

    def _check_isolation(self) -> None:
        if self.isolation:
            self.isolation.check(_outermost(self._model))
            self.isolation.watch()


class Driven(Loader):
    """A framework's `Loader`. The framework sets `place.used`, since only it knows of its steps."""

    def _note_steps(self) -> None:
        pass

    def _check_isolation(self) -> None:
        """Only a real call has the framework's devices, precision and wrappers."""
        if self.isolation:
            self.isolation.watch()


def _outermost(module: Any) -> Any:
    """What can be called with a batch: a wrapper that passes it on, or else the model inside."""
    inner = module
    while wrapped := [it for name, it in inner.named_children() if name in _WRAPPED]:
        inner = wrapped[0]
    model = _batches.models_in(module)[0]
    return module if inner is model or hasattr(inner, "peft_config") else model


# What DDP, `torch.compile` and FSDP call the module that they wrap.
_WRAPPED = ("module", "_orig_mod", "_fsdp_wrapped_module")
