"""Lightning, with the sampler's state in its checkpoints. `job.py` says how to run it."""

import argparse
import os
from typing import Any

import job
import lightning
import torch
from lightning.pytorch.callbacks import ModelCheckpoint
from torch.utils.data import DataLoader

import rondel.torch


class Module(lightning.LightningModule):
    def __init__(self, options: argparse.Namespace) -> None:
        super().__init__()
        self.data, self.model = job.data(options), job.Model(options.folder)
        self.saved: dict[str, Any] | None = None

    def train_dataloader(self) -> DataLoader:
        # The process group exists by now, and Lightning has yet to read the loader's length.
        self.sampler, self.batches = rondel.torch.Sampler(self.data, job.BATCH), 0
        if self.saved:
            self.sampler.load_state_dict(self.saved)
        return DataLoader(self.data, job.BATCH, sampler=self.sampler, num_workers=2)

    def training_step(self, tokens: torch.Tensor) -> torch.Tensor:
        self.batches += 1
        return self.model(tokens)["loss"]

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["sampler"] = self.sampler.state_dict(self.batches)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.saved = checkpoint["sampler"]

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.SGD(self.parameters(), lr=0.01)


def main() -> None:
    options = job.options()
    trainer = lightning.Trainer(
        accelerator="cpu",
        strategy="ddp",
        devices=int(os.environ["WORLD_SIZE"]),
        max_epochs=1,  # the plan is the whole run
        max_steps=options.stop or -1,
        callbacks=ModelCheckpoint(
            options.folder, "last", every_n_train_steps=10, enable_version_counter=False
        ),
        logger=False,
    )
    checkpoint = options.folder / "last.ckpt"
    trainer.fit(Module(options), ckpt_path=checkpoint if checkpoint.exists() else None)


if __name__ == "__main__":
    main()
