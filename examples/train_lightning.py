"""Lightning, with the plan as its data module. `job.py` says how to run it."""

import argparse
import os

import job
import lightning
import torch
from lightning.pytorch.callbacks import ModelCheckpoint

import rondel.lightning


class Module(lightning.LightningModule):
    def __init__(self, options: argparse.Namespace) -> None:
        super().__init__()
        self.model, self.stop, self.batches = job.Model(options.folder), options.stop, 0

    def training_step(self, tokens: torch.Tensor) -> torch.Tensor:
        self.batches += 1
        self.trainer.should_stop = self.batches == self.stop  # stands in for an interruption
        return self.model(tokens)["loss"]

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        job.set_rate(optimizer, self.trainer.datamodule.turn)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.SGD(self.parameters(), lr=0.01)


def main() -> None:
    options = job.options()
    trainer = lightning.Trainer(
        accelerator="cpu",
        strategy="ddp",
        devices=int(os.environ["WORLD_SIZE"]),
        max_epochs=1,  # the plan is the whole run
        accumulate_grad_batches=options.accumulate,
        callbacks=ModelCheckpoint(options.folder, "last", enable_version_counter=False),
        logger=False,
    )
    data, checkpoint = job.data(options), options.folder / "last.ckpt"
    plan = rondel.lightning.DataModule(data, options.batch, num_workers=options.workers)
    trainer.fit(Module(options), plan, ckpt_path=checkpoint if checkpoint.exists() else None)


if __name__ == "__main__":
    main()
