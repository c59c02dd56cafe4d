"""Makes Lightning read a `MixedDataset` in order, and resume it exactly."""

# mypy: disable-error-code="import-not-found"

from collections.abc import Mapping
from typing import Any

from rondel import _batches
from rondel._dataset import MixedDataset
from rondel._isolation import Isolation
from rondel._loader import Driven
from rondel._logs import Log
from rondel._steps import Steps

try:
    from lightning.pytorch import Callback, LightningDataModule
except ModuleNotFoundError:  # Tools that walk a package import every module of it.
    Callback = LightningDataModule = object  # type: ignore[assignment, misc, unused-ignore]

__all__ = ["DataModule"]


class DataModule(LightningDataModule):  # type: ignore[misc, unused-ignore]
    """Give this to `Trainer(max_epochs=1).fit`. The options are those of `rondel.torch.Loader`.

    Every checkpoint keeps the turn after the latest optimiser step, and resumes from there even if
    it was taken at the epoch's end. Rows become the batches that a transformers model among the
    module's children needs. `validation` has more rows by name, as `Recipe.validation` does.

    It logs the turn, and each source's tokens. With `log_losses=True` it logs their losses too.
    """

    def __init__(
        self,
        data: MixedDataset,
        batch_size: int,
        *,
        validation: Mapping[str, Any] | None = None,
        log_losses: bool = False,
        **options: Any,
    ) -> None:
        super().__init__()
        self.data, self.batch_size, self._options = data, batch_size, options
        self._validation, self._log_losses, self._keeper = validation or {}, log_losses, _Keeper()
        if validation:  # Lightning validates if this is overridden at all.
            self.val_dataloader = self._val_dataloaders

    @property
    def turn(self) -> int:
        """The first turn that no optimiser step has used."""
        loader = self._keeper.loader
        return int((self._keeper.saved or {}).get("turn", 0)) if loader is None else loader.turn

    def setup(self, stage: str) -> None:
        trainer: Any = self.trainer
        if stage != "fit":
            return
        if trainer.max_epochs not in (1, -1):
            raise ValueError(
                f"max_epochs is {trainer.max_epochs}, but a plan is one pass;"
                " pass max_epochs=1, and give the plan its epochs"
            )
        if trainer.limit_train_batches != 1 and not trainer.fast_dev_run:
            raise ValueError(
                "limit_train_batches and overfit_batches would leave out turns; use max_steps"
            )
        trainer.fit_loop.max_epochs = 1
        # It goes first, so that it has seen each batch before another callback saves.
        self._keeper = _Keeper(self._log_losses)
        others = [it for it in trainer.callbacks if not isinstance(it, _Keeper)]
        trainer.callbacks[:] = [self._keeper, *others]

    def train_dataloader(self) -> Driven:
        trainer: Any = self.trainer
        if self._keeper not in trainer.callbacks:
            raise ValueError("a subclass's setup must call super().setup(stage)")
        # The strategy knows which ranks are data-parallel.
        share = trainer.distributed_sampler_kwargs or {"rank": 0, "num_replicas": 1}
        ranks = {"rank": share["rank"], "world_size": share["num_replicas"]}
        options = {"model": trainer.lightning_module} | ({} if "group" in self._options else ranks)
        return self._keeper.follow(Driven(self.data, self.batch_size, **options | self._options))

    def _val_dataloaders(self) -> dict[str, Any]:
        from torch.utils.data import DataLoader

        trainer: Any = self.trainer
        models, loaders = _batches.models_in(trainer.lightning_module), {}
        for name, rows in self._validation.items():
            own = self._options.get("collate_fn")
            collate = _batches.Collate.of(models[0], [rows], own) if models else None
            if collate and collate.isolate:
                Isolation(trainer.lightning_module, collate)
            loaders[name] = DataLoader(rows, self.batch_size, collate_fn=collate or own)
        return loaders


class _Keeper(Callback):  # type: ignore[misc, unused-ignore]
    """Keeps a loader's place in checkpoints and logs, and Lightning's count of batches in line."""

    def __init__(self, log_losses: bool = False) -> None:
        self.loader: Driven | None = None
        self.saved: dict[str, Any] | None = None
        self._optimizers: list[Steps] = []
        self._log_losses, self._steps, self._logged_steps = log_losses, 0, 0

    def follow(self, loader: Driven) -> Driven:
        if self.saved:
            loader.load_state_dict(self.saved)
        self.loader = loader
        return loader

    def on_train_start(self, trainer: Any, module: Any) -> None:
        self._steps = self._logged_steps = trainer.global_step
        if self.loader is None:
            return
        if not module.automatic_optimization:
            self._optimizers = [Steps(optimizer) for optimizer in trainer.optimizers]
        models = _batches.models_in(module)
        if self._log_losses and not models:
            raise ValueError("log_losses needs a transformers model among the module's children")
        self._log = Log(self.loader.place, models[0] if self._log_losses else None)
        before, now = (self.saved or {}).get("step_turns"), self._step_turns(trainer)
        if before not in (None, now) and any(map(_counts_steps, trainer.lr_scheduler_configs)):
            raise ValueError(
                f"a step took {before} turns and now takes {now}, so a scheduler that counts steps"
                " would give the wrong learning rates; keep the global batch, by"
                " accumulate_grad_batches, or set the rate from the DataModule's turn"
            )

    def on_train_batch_start(self, *_: Any) -> None:
        if self.loader is not None:
            self._log.expect(self.loader.place.handed - 1)

    def on_train_batch_end(self, trainer: Any, module: Any, *_: Any) -> None:
        if self.loader is None:
            return
        self._note_steps(trainer)
        place, every = self.loader.place, max(trainer.log_every_n_steps, 1)
        if self._steps // every > self._logged_steps // every or place.used == place.batches:
            self._logged_steps, entry = self._steps, self._log.entry()
            # `self.log` would round a turn to 32-bit floating point.
            for logger in trainer.loggers:
                logger.log_metrics(entry, step=self._steps - 1)

    def _note_steps(self, trainer: Any) -> None:
        """A module that steps by itself may go round Lightning's count, so optimisers are asked."""
        if self.loader is not None and self.loader.place.handed:
            stepped = [optimizer.has_stepped() for optimizer in self._optimizers]
            if any(stepped) or trainer.global_step > self._steps:
                self._steps, self.loader.place.used = trainer.global_step, self.loader.place.handed

    def _step_turns(self, trainer: Any) -> int | None:
        return (
            None
            if self.loader is None
            else int(self.loader.place.stride * trainer.accumulate_grad_batches)
        )

    def on_save_checkpoint(self, trainer: Any, _: Any, checkpoint: dict[str, Any]) -> None:
        if self.loader is not None:
            self._note_steps(trainer)
            checkpoint["sampler"] = self.loader.state_dict() | {
                "step_turns": self._step_turns(trainer)
            }
        elif self.saved:
            checkpoint["sampler"] = self.saved

    def on_load_checkpoint(self, trainer: Any, module: Any, checkpoint: dict[str, Any]) -> None:
        if trainer.state.fn != "fit":
            return
        if "sampler" not in checkpoint:
            raise ValueError("the checkpoint has no 'sampler', so its place in the plan is unknown")
        saved, steps = checkpoint["sampler"], checkpoint["global_step"]
        # Lightning steps when its count of batches is a multiple of today's accumulation, and ends
        # when that count is the loader's length. So both count the past in today's batches a step.
        # A module that steps by itself goes by that count too, which must then go on as it was.
        batches = (
            steps * trainer.accumulate_grad_batches
            if module.automatic_optimization
            else saved["batches"]
        )
        # States of version 1 show only their average step.
        average = (
            {"step_turns": round(saved["turn"] / steps)}
            if steps and module.automatic_optimization
            else {}
        )
        self.saved = average | saved | {"batches": batches}
        _reopen_epoch(checkpoint["loops"]["fit_loop"], batches)
        # Some strategies restore so late that `estimated_stepping_batches` has asked for a loader.
        trainer.fit_loop._combined_loader = None


def _counts_steps(config: Any) -> bool:
    """Whether a scheduler's rate depends on how often it has been stepped."""
    scheduler = config.scheduler
    count = getattr(scheduler, "last_epoch", 2)
    if config.reduce_on_plateau or (config.interval != "step" and count <= 1):
        return False
    rates = getattr(scheduler, "lr_lambdas", None)
    return rates is None or any(
        len({rate(at) for at in (0, 1, count, 1000 * count)}) > 1 for rate in rates
    )


def _reopen_epoch(loop: dict[str, Any], batches: int) -> None:
    """Rewrites a saved loop as if it had stopped in its first epoch, just after `batches`."""

    def progress(begun: int, ended: int) -> dict[str, Any]:
        counts = {"ready": begun, "started": begun, "processed": ended, "completed": ended}
        return {"total": counts, "current": counts}

    loop["epoch_progress"] = progress(1, 0)
    loop["epoch_loop.batch_progress"] = progress(batches, batches) | {"is_last_batch": False}
    loop["state_dict"].pop("combined_loader", None)
