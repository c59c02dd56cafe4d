"""Makes Hugging Face's `Trainer` read a `MixedDataset` in order, and resume it exactly."""

# mypy: disable-error-code="import-not-found"

import json
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rondel import _ranks
from rondel.torch import Loader

__all__ = ["InOrder"]

_STATE = "rondel_sampler.json"

# Where `set_initial_training_values` gives the batches of an epoch, from transformers 4.57 on.
_EPOCH_BATCHES, _LOWEST = 5, (4, 57)

# Arguments that would reorder or divide the batches, each with the values that do not.
_HARMLESS: dict[str, list[object]] = {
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
    latest optimiser step. Samples reach the collator as they are, whatever `remove_unused_columns`
    says. An argument that would reorder the turns is refused.
    """

    # The state that this run resumes from, and its loader once the loop has asked for one.
    _plan_saved: dict[str, Any] | None = None
    _plan_loader: Loader | None = None
    _plan_is_starting = False

    def train(
        self, resume_from_checkpoint: str | bool | None = None, *more: Any, **options: Any
    ) -> Any:
        from transformers import __version__
        from transformers.trainer_utils import get_last_checkpoint

        if tuple(map(int, __version__.split(".")[:2])) < _LOWEST:
            raise RuntimeError(f"transformers is {__version__}; expected 4.57 or later")
        checkpoint = resume_from_checkpoint
        if checkpoint is True:
            checkpoint = get_last_checkpoint(self.args.output_dir)
        self._plan_saved = _read_state(Path(str(checkpoint))) if checkpoint else None
        self._plan_loader = None
        self.args.ignore_data_skip, self.args.num_train_epochs = True, 1
        return super().train(resume_from_checkpoint, *more, **options)

    def _inner_training_loop(self, *arguments: Any, **options: Any) -> Any:
        """`auto_find_batch_size` calls this again after a failure, but keeps the trained model."""
        failed = self._plan_loader
        if failed is not None and failed._turns.handed and self._plan_steps() > 0:
            raise RuntimeError(
                "auto_find_batch_size ran out of memory after a step, and starting again would"
                " repeat turns; resume from a checkpoint with a smaller batch size"
            )
        self._plan_is_starting = True
        return super()._inner_training_loop(*arguments, **options)

    def get_train_dataloader(self) -> Any:
        """It is not prepared by Accelerate, which would share out each rank's turns again."""
        args = self.args
        batch_size = self._train_batch_size if args.auto_find_batch_size else args.train_batch_size
        loader = _loader(self, batch_size)
        # Only the loop's own loader has a place to keep. Others may be asked for at any time.
        if self._plan_is_starting:
            _resume(loader, self._plan_saved, args)
            self._plan_loader, self._plan_is_starting = loader, False
        return loader

    def set_initial_training_values(self, args: Any, loader: Any, *more: Any) -> tuple[Any, ...]:
        """The last step comes from the whole pass. But Trainer counts batches from the resume, and
        takes a short last step only when that count is the epoch's, which must be what is left."""
        values = list(super().set_initial_training_values(args, loader, *more))
        if isinstance(loader, Loader) and loader is self._plan_loader:
            loader._turns._earlier = 0
            values[_EPOCH_BATCHES] = len(loader)
        return tuple(values)

    def _save_checkpoint(self, model: Any, trial: Any, *more: Any, **options: Any) -> None:
        """Every back end saves its optimiser here, though not all of them call `save_model`."""
        folder = Path(self._get_output_dir(trial), f"checkpoint-{self.state.global_step}")
        self._plan_save(folder)
        super()._save_checkpoint(model, trial, *more, **options)

    def save_model(self, output_dir: str | None = None, *more: Any, **options: Any) -> None:
        """With `save_state`, this makes a folder that can be resumed too."""
        super().save_model(output_dir, *more, **options)
        self._plan_save(Path(output_dir or self.args.output_dir))

    def _plan_steps(self) -> int:
        """The steps since the start or the resume."""
        return int(self.state.global_step - (self._plan_saved or {}).get("steps", 0))

    def _plan_save(self, folder: Path) -> None:
        if self._plan_loader is None or not self.args.should_save:
            return
        # Trainer fetches a step's batches before it trains on them, and the last may have fewer.
        turns = self._plan_loader._turns
        used = min(self._plan_steps() * self.args.gradient_accumulation_steps, turns.handed)
        state = turns.state_dict(used) | {"steps": self.state.global_step}
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _STATE).write_text(json.dumps(state), "utf-8")


def _read_state(checkpoint: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((checkpoint / _STATE).read_text("utf-8")))
    except FileNotFoundError as error:
        error.strerror = "the checkpoint's place in the plan is unknown, as there is no file"
        raise


def _loader(trainer: Any, batch_size: int) -> Loader:
    from transformers.trainer_utils import seed_worker

    args, share = trainer.args, _share(trainer)
    for name, harmless in _HARMLESS.items():
        value = getattr(args, name, getattr(args.accelerator_config, name, harmless[0]))
        if value not in harmless:
            raise ValueError(f"{name}={value!r} would change the plan's batches; leave it out")
    workers = args.dataloader_num_workers
    return Loader(
        trainer.train_dataset,
        batch_size,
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


def _share(trainer: Any) -> _ranks.Share:
    """The data-parallel rank: by the model's mesh or Accelerate's, or else as DeepSpeed has it."""
    accelerator, args = trainer.accelerator, trainer.args
    if getattr(getattr(accelerator, "parallelism_config", None), "sp_size", 1) > 1:
        raise ValueError("sp_size is above 1, but sequence parallelism regroups the ranks' batches")
    for owner, name in [(trainer.model, "_device_mesh"), (accelerator, "torch_device_mesh")]:
        mesh = getattr(owner, name, None)
        if mesh is not None and mesh.mesh_dim_names and mesh.size() == args.world_size:
            return _ranks.of_group(mesh)
    together = trainer.get_tp_size()
    return _ranks.Share(args.process_index // together, args.world_size // together)


def _resume(loader: Loader, saved: dict[str, Any] | None, args: Any) -> None:
    """Puts a loader at its saved place, and checks that Trainer will go on to the plan's end."""
    accumulation = args.gradient_accumulation_steps
    if saved:
        # Trainer works out its last step from the loader's length, in today's batches a step.
        loader.load_state_dict(saved | {"batches": saved["steps"] * accumulation})
    steps = -(-len(loader) // accumulation)
    if args.max_steps > steps:
        raise ValueError(f"max_steps is {args.max_steps}, but the plan ends at step {steps}")
