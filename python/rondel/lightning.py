"""Makes Lightning read a `MixedDataset` in order, and resume it exactly."""

# mypy: disable-error-code="import-not-found"

from typing import Any

from rondel._dataset import MixedDataset
from rondel.torch import Loader

try:
    from lightning.pytorch import Callback, LightningDataModule
except ModuleNotFoundError:  # Tools that walk a package import every module of it.
    Callback = LightningDataModule = object  # type: ignore[assignment, misc, unused-ignore]

__all__ = ["DataModule"]


class DataModule(LightningDataModule):  # type: ignore[misc, unused-ignore]
    """Give this to `Trainer(max_epochs=1).fit`. The options are those of `rondel.torch.Loader`.

    Every checkpoint keeps the turn after the latest optimiser step, and resumes from there even if
    it was taken at the epoch's end. A subclass may add the other loaders.
    """

    def __init__(self, data: MixedDataset, batch_size: int, **options: Any) -> None:
        super().__init__()
        self.data, self.batch_size, self._options = data, batch_size, options
        self._place = _Place()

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
        self._place = _Place()
        others = [it for it in trainer.callbacks if not isinstance(it, _Place)]
        trainer.callbacks[:] = [self._place, *others]

    def train_dataloader(self) -> Loader:
        trainer: Any = self.trainer
        if self._place not in trainer.callbacks:
            raise ValueError("a subclass's setup must call super().setup(stage)")
        # The strategy knows which ranks are data-parallel.
        share = trainer.distributed_sampler_kwargs or {"rank": 0, "num_replicas": 1}
        ranks = {"rank": share["rank"], "world_size": share["num_replicas"]}
        options = self._options if "group" in self._options else ranks | self._options
        return self._place.follow(Loader(self.data, self.batch_size, **options))


class _Place(Callback):  # type: ignore[misc, unused-ignore]
    """Keeps a loader's place in checkpoints, and Lightning's own count of batches in line."""

    def __init__(self) -> None:
        self.loader: Loader | None = None
        self.saved: dict[str, Any] | None = None
        self.steps = 0

    def follow(self, loader: Loader) -> Loader:
        if self.saved:
            loader.load_state_dict(self.saved)
        loader._stepped()
        self.loader = loader
        return loader

    def on_train_start(self, trainer: Any, *_: Any) -> None:
        self.steps = trainer.global_step

    def on_train_batch_end(self, trainer: Any, *_: Any) -> None:
        if self.loader is not None and trainer.global_step > self.steps:
            self.steps = trainer.global_step
            self.loader._stepped()

    def on_save_checkpoint(self, trainer: Any, _: Any, checkpoint: dict[str, Any]) -> None:
        if self.loader is not None:
            if self.loader._turns.handed:
                self.on_train_batch_end(trainer)
            checkpoint["sampler"] = self.loader.state_dict()
        elif self.saved:
            checkpoint["sampler"] = self.saved

    def on_load_checkpoint(self, trainer: Any, _: Any, checkpoint: dict[str, Any]) -> None:
        if trainer.state.fn != "fit":
            return
        if "sampler" not in checkpoint:
            raise ValueError("the checkpoint has no 'sampler', so its place in the plan is unknown")
        # Lightning steps when its count of batches is a multiple of today's accumulation, and ends
        # when that count is the loader's length. So both count the past in today's batches a step.
        batches = checkpoint["global_step"] * trainer.accumulate_grad_batches
        self.saved = checkpoint["sampler"] | {"batches": batches}
        _reopen_epoch(checkpoint["loops"]["fit_loop"], batches)
        # Some strategies restore so late that `estimated_stepping_batches` has asked for a loader.
        trainer.fit_loop._combined_loader = None


def _reopen_epoch(loop: dict[str, Any], batches: int) -> None:
    """Rewrites a saved loop as if it had stopped in its first epoch, just after `batches`."""

    def progress(begun: int, ended: int) -> dict[str, Any]:
        counts = {"ready": begun, "started": begun, "processed": ended, "completed": ended}
        return {"total": counts, "current": counts}

    loop["epoch_progress"] = progress(1, 0)
    loop["epoch_loop.batch_progress"] = progress(batches, batches) | {"is_last_batch": False}
    loop["state_dict"].pop("combined_loader", None)
