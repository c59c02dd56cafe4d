"""Makes Hugging Face's `Trainer` read a `MixedDataset` in order, and resume it exactly."""

# mypy: disable-error-code="import-not-found"

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rondel import _batches, _checkpoints, _ranks
from rondel._dataset import MixedDataset
from rondel._isolation import Isolation
from rondel._loader import Driven
from rondel._logs import Log
from rondel._pace import ByTurn, Pace, tick_of
from rondel._packed import Packed
from rondel._tokens import Tokens

__all__ = ["InOrder"]

_LOWEST = (4, 57)

# Where `set_initial_training_values` gives some of its values.
_EPOCHS, _EPOCH_STEPS, _EPOCH_BATCHES, _LAST_STEP = 0, 1, 5, 6

# Arguments that would repeat, reorder or divide the batches, each with the values that do not.
_HARMLESS: dict[str, list[object]] = {
    "num_train_epochs": [1, 3],  # The default cannot be told from a choice.
    "dataloader_in_order": [True],
    "group_by_length": [False],
    "train_sampling_strategy": ["random", "sequential"],
    "split_batches": [False],
    "dispatch_batches": [False, None],
}

if TYPE_CHECKING:
    _Trainer = Any
else:
    _Trainer = object


class InOrder(_Trainer):  # type: ignore[misc]
    """Put this before `Trainer`, or any subclass of it: `class Mine(InOrder, Trainer): ...`.

    The plan is the whole run, so it trains for one epoch. Checkpoints keep the turn after the
    latest optimiser step, and the learning rate follows the turn. Rows become the batches that the
    model needs, in evaluation too. What would reorder turns or let pieces mix is refused.

    Logs have the turn, and each source's tokens. With `log_losses=True` they have its loss too.
    """

    log_losses = False

    # These are Trainer's own.
    data_collator: Any
    lr_scheduler: Any

    # The state that this run resumes from, and what it has once the loop has asked for a loader.
    _plan_saved: dict[str, Any]
    _plan_loader: Driven | None = None
    _plan_pace: Pace
    _plan_log: Log
    _plan_is_starting = False
    # The batches that have been trained on since the start or the resume.
    _plan_batches = 0

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for earlier in cls.__mro__[: cls.__mro__.index(InOrder)]:
            if earlier.__module__ == "transformers.trainer":
                raise TypeError(
                    f"InOrder must come before Trainer among the bases of {cls.__name__}"
                )

    def __init__(self, *arguments: Any, log_losses: bool | None = None, **options: Any) -> None:
        self.log_losses = self.log_losses if log_losses is None else log_losses
        data = next(
            (
                it
                for it in (*arguments, options.get("train_dataset"))
                if isinstance(it, MixedDataset)
            ),
            None,
        )
        if data is None or not hasattr(super(), "_prepare_dataset"):
            super().__init__(*arguments, **options)
            return
        # TRL takes only a Hugging Face `Dataset`, so it is shown one for as long as it looks.
        from datasets import Dataset

        self._plan_stand_in = shown = Dataset.from_dict({"input_ids": [[0]], "labels": [[0]]})
        options = {name: shown if name == "train_dataset" else it for name, it in options.items()}
        super().__init__(*(shown if it is data else it for it in arguments), **options)
        self.train_dataset = data

    def _prepare_dataset(self, dataset: Any, *more: Any, **options: Any) -> Any:
        """TRL would tokenise and pack it."""
        if _sources(dataset) or dataset is vars(self).get("_plan_stand_in"):
            return dataset
        return super()._prepare_dataset(dataset, *more, **options)

    def train(self, resume_from_checkpoint: Any = None, *more: Any, **options: Any) -> Any:
        """With `True`, it resumes from the last whole checkpoint, or starts if there is none."""
        from transformers import __version__

        if tuple(map(int, __version__.split(".")[:2])) < _LOWEST:
            raise RuntimeError(f"transformers is {__version__}; expected 4.57 or later")
        _check_arguments(self.args)
        folder = resume_from_checkpoint
        if folder is True:
            folder = _checkpoints.last_whole(Path(self.args.output_dir))
        self._plan_saved = _checkpoints.read(Path(folder)) if folder else {}
        self._plan_loader = None
        self.args.ignore_data_skip, self.args.num_train_epochs = True, 1
        try:
            return super().train(str(folder) if folder else None, *more, **options)
        finally:
            if isinstance(self.lr_scheduler, ByTurn):
                self.lr_scheduler = self.lr_scheduler.scheduler
            if self._plan_loader is not None and self._plan_loader.isolation:
                self._plan_loader.isolation.unwatch()

    def _inner_training_loop(self, *arguments: Any, **options: Any) -> Any:
        """`auto_find_batch_size` calls this again after a failure, but keeps the trained model."""
        if self._plan_loader is not None and self._plan_batches and self._plan_note_steps():
            raise RuntimeError(
                "auto_find_batch_size ran out of memory after a step, and starting again would"
                " repeat turns; resume from a checkpoint with a smaller batch size"
            )
        self._plan_is_starting, self._plan_batches = True, 0
        return super()._inner_training_loop(*arguments, **options)

    def get_train_dataloader(self) -> Any:
        """It is not prepared by Accelerate, which would share out each rank's turns again."""
        args = self.args
        batch_size = self._train_batch_size if args.auto_find_batch_size else args.train_batch_size
        loader = _loader(self, batch_size)
        # Only the loop's own loader has a place to keep. Others may be asked for at any time.
        if self._plan_is_starting:
            if self._plan_saved:
                # Trainer refuses a loader with no length, as one from the plan's end would be.
                loader.load_state_dict(self._plan_saved | {"batches": self._plan_saved["steps"]})
            self._plan_pace = Pace.of(loader.place, args, self._plan_saved)
            loader.place.stop_at(self._plan_pace.end)
            self._plan_log = Log(loader.place, self.model if self.log_losses else None)
            self._plan_loader, self._plan_is_starting = loader, False
        return loader

    def set_initial_training_values(self, args: Any, loader: Any, *more: Any) -> tuple[Any, ...]:
        """Trainer counts steps from the run's start, but batches from the resume."""
        values = list(super().set_initial_training_values(args, loader, *more))
        if self._plan_loader is not None and loader is self._plan_loader:
            loader.place.earlier = 0
            last = self._plan_saved.get("steps", 0) + -(
                -len(loader) // args.gradient_accumulation_steps
            )
            values[_EPOCHS], values[_EPOCH_BATCHES] = 1, len(loader)
            values[_EPOCH_STEPS] = values[_LAST_STEP] = max(last, 1)
        return tuple(values)

    def create_scheduler(self, num_training_steps: int, *more: Any, **options: Any) -> Any:
        ticks = num_training_steps if self._plan_loader is None else self._plan_pace.ticks
        return super().create_scheduler(ticks, *more, **options)

    def training_step(self, *arguments: Any, **options: Any) -> Any:
        if self._plan_loader is not None:
            if not self._plan_batches:
                self._plan_follow_turns(self._plan_loader)
            self._plan_log.expect(self._plan_batches)
            self._plan_batches += 1
        return super().training_step(*arguments, **options)

    def _plan_follow_turns(self, loader: Driven) -> None:
        """A scheduler needs no help if it counts no steps, or if each step is one tick."""
        place, pace, scheduler = loader.place, self._plan_pace, self.lr_scheduler
        if isinstance(scheduler, ByTurn) or type(scheduler).__name__ in (
            "ReduceLROnPlateau",
            "GreedyLR",
        ):
            return
        is_even = (
            pace.tick == place.stride * self.args.gradient_accumulation_steps
            and not place.data.skip
        )
        if hasattr(scheduler, "last_epoch") and not self.is_deepspeed_enabled:
            follower = ByTurn(scheduler, place, pace)
            if place.turn or not is_even:
                follower.move_to(0)
            self.lr_scheduler = scheduler if is_even else follower
        elif not is_even or tick_of(place, pace, 0) + 1 < self.state.global_step:
            raise ValueError(
                "this scheduler counts steps and cannot be made to follow the turn; keep the global"
                f" batch at {pace.tick}, by gradient_accumulation_steps, and skip no turns"
            )

    def _get_dataloader(self, dataset: Any, *more: Any, **options: Any) -> Any:
        """Rows for evaluation become batches as those for training do."""
        models, sources = _batches.models_in(self.model), _sources(dataset)
        collate = (
            _batches.Collate.of(models[0], sources, self.data_collator)
            if models and sources
            else None
        )
        if collate is None:
            return super()._get_dataloader(dataset, *more, **options)
        if collate.isolate:
            _check_parallelism(self, collate)
            Isolation(self.model, collate).watch(is_training=False)
        before = self.data_collator, self.args.remove_unused_columns
        self.data_collator, self.args.remove_unused_columns = collate, False
        try:
            return super()._get_dataloader(dataset, *more, **options)
        finally:
            self.data_collator, self.args.remove_unused_columns = before

    def log(self, logs: dict[str, float], *more: Any, **options: Any) -> None:
        if self._plan_loader is not None and "loss" in logs:
            self._plan_note_steps()
            logs |= self._plan_log.entry()
        super().log(logs, *more, **options)

    def _save_checkpoint(self, model: Any, trial: Any, *more: Any, **options: Any) -> None:
        """Every back end saves its optimiser here, though not all of them call `save_model`."""
        folder = Path(self._get_output_dir(trial), f"checkpoint-{self.state.global_step}")
        if self.args.should_save:
            _checkpoints.unseal(folder)
        self._plan_save(folder)
        super()._save_checkpoint(model, trial, *more, **options)

    def save_model(self, output_dir: str | None = None, *more: Any, **options: Any) -> None:
        """With `save_state`, this makes a folder that can be resumed too."""
        super().save_model(output_dir, *more, **options)
        self._plan_save(Path(output_dir or self.args.output_dir))

    def _plan_note_steps(self) -> int:
        """The batches that steps have used. Trainer fetches all of a step's before it trains."""
        assert self._plan_loader is not None
        place, steps = (
            self._plan_loader.place,
            self.state.global_step - self._plan_saved.get("steps", 0),
        )
        place.used = max(min(steps * self.args.gradient_accumulation_steps, place.handed), 0)
        return place.used

    def _plan_save(self, folder: Path) -> None:
        if self._plan_loader is not None and self.args.should_save:
            state = self._plan_loader.place.state(self._plan_note_steps())
            _checkpoints.write(
                folder, state | self._plan_pace._asdict() | {"steps": self.state.global_step}
            )


def _sources(dataset: Any) -> tuple[Any, ...]:
    """Those of a data set of Rondel's."""
    if isinstance(dataset, MixedDataset):
        return dataset.datasets
    return (dataset,) if isinstance(dataset, Packed | Tokens) else ()


def _check_arguments(args: Any) -> None:
    for name, harmless in _HARMLESS.items():
        value = getattr(args, name, getattr(args.accelerator_config, name, harmless[0]))
        if value not in harmless:
            advice = ", and give the plan its epochs" * (name == "num_train_epochs")
            raise ValueError(
                f"{name}={value!r} would change the plan's batches; leave it out{advice}"
            )


def _check_parallelism(trainer: Any, collate: _batches.Collate) -> None:
    if getattr(getattr(trainer.accelerator, "parallelism_config", None), "cp_size", 1) > 1:
        raise ValueError(
            "Accelerate's context parallelism drops the mask that keeps the pieces of a row apart;"
            " pack with isolate=False, or set cp_size=1"
        )
    if collate.is_flat and trainer.args.n_gpu > 1:
        raise ValueError("DataParallel cannot share out a flat row; use torchrun, or isolate=False")


def _loader(trainer: Any, batch_size: int) -> Driven:
    from transformers.trainer_utils import seed_worker

    args, share = trainer.args, _share(trainer)
    workers = args.dataloader_num_workers
    loader = Driven(
        trainer.train_dataset,
        batch_size,
        model=trainer.model,
        rank=share.rank,
        world_size=share.world_size,
        collate_fn=trainer.data_collator,
        num_workers=workers,
        pin_memory=args.dataloader_pin_memory,
        prefetch_factor=args.dataloader_prefetch_factor,
        persistent_workers=args.dataloader_persistent_workers,
        multiprocessing_context=getattr(args, "dataloader_multiprocessing_context", None),
        worker_init_fn=partial(seed_worker, num_workers=workers, rank=share.rank),
    )
    if loader.isolation:
        _check_parallelism(trainer, loader.collate_fn)
    return loader


def _share(trainer: Any) -> _ranks.Share:
    """The data-parallel rank: by the model's mesh or Accelerate's, or else as DeepSpeed has it."""
    accelerator, args = trainer.accelerator, trainer.args
    if getattr(getattr(accelerator, "parallelism_config", None), "sp_size", 1) > 1:
        raise ValueError("sp_size is above 1, but sequence parallelism regroups the ranks' batches")
    for owner, name in [(trainer.model, "_device_mesh"), (accelerator, "torch_device_mesh")]:
        mesh = getattr(owner, name, None)
        if mesh is not None and mesh.mesh_dim_names and mesh.size() == args.world_size:
            return _ranks.of_mesh(mesh)
    together = trainer.get_tp_size()
    return _ranks.Share(args.process_index // together, args.world_size // together)
