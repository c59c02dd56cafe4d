"""Hugging Face's `Trainer`, with a loader of our own. `job.py` says how to run it."""

from typing import Any

import job
import torch
from torch.utils.data import DataLoader, default_collate
from transformers import Trainer, TrainerCallback, TrainerControl, TrainerState, TrainingArguments
from transformers.trainer_utils import get_last_checkpoint

import rondel.torch


class PlanTrainer(Trainer):
    """Reads a `MixedDataset` in order, and keeps its place in each checkpoint."""

    def train(self, resume_from_checkpoint: str | None = None) -> Any:
        self.args.ignore_data_skip, self.args.num_train_epochs, self.batches = True, 1, 0
        self.sampler = rondel.torch.Sampler(self.train_dataset, self.args.train_batch_size)
        if resume_from_checkpoint:
            state, steps = torch.load(f"{resume_from_checkpoint}/sampler.pt")
            # Trainer works out its last step from the loader's length, in today's batches a step.
            batches = steps * self.args.gradient_accumulation_steps
            self.sampler.load_state_dict(state | {"batches": batches})
        return super().train(resume_from_checkpoint)

    def get_train_dataloader(self) -> DataLoader:
        options = {
            "num_workers": self.args.dataloader_num_workers,
            "collate_fn": self.data_collator,
        }
        return DataLoader(
            self.train_dataset, self.args.train_batch_size, sampler=self.sampler, **options
        )

    def training_step(self, *args: Any) -> torch.Tensor:
        self.batches += 1
        return super().training_step(*args)

    def save_model(self, output_dir: str | None = None, **options: Any) -> None:
        super().save_model(output_dir, **options)
        if output_dir and self.args.should_save:
            place = self.sampler.state_dict(self.batches), self.state.global_step
            torch.save(place, f"{output_dir}/sampler.pt")


class Stop(TrainerCallback):
    """Stands in for an interruption."""

    def __init__(self, step: int | None) -> None:
        self.step = step

    def on_step_end(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any
    ) -> None:
        control.should_training_stop |= state.global_step == self.step


def collate(windows: list[Any]) -> dict[str, torch.Tensor]:
    return {"tokens": default_collate(windows)}


def main() -> None:
    options = job.options()
    arguments = TrainingArguments(
        options.folder,
        per_device_train_batch_size=job.BATCH,
        gradient_accumulation_steps=options.accumulate,
        dataloader_num_workers=2,
        save_steps=10,
        use_cpu=True,
    )
    model, data = job.Model(options.folder), job.data(options)
    trainer = PlanTrainer(model, arguments, collate, data, callbacks=[Stop(options.stop)])
    trainer.train(get_last_checkpoint(options.folder))


if __name__ == "__main__":
    main()
