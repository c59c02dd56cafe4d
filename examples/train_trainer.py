"""Hugging Face's `Trainer`, reading a plan in order. `job.py` says how to run it."""

from typing import Any

import job
import torch
from torch.utils.data import default_collate
from transformers import Trainer, TrainerCallback, TrainerControl, TrainerState, TrainingArguments

import rondel.transformers


class PlanTrainer(rondel.transformers.InOrder, Trainer):
    pass


class Stop(TrainerCallback):
    """Stands in for an interruption, after some batches."""

    def __init__(self, batches: int | None) -> None:
        self.batches, self.seen = batches, 0

    def on_step_end(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any
    ) -> None:
        self.seen += 1
        if self.seen == self.batches:
            control.should_save = control.should_training_stop = True

    on_substep_end = on_step_end


def collate(windows: list[Any]) -> dict[str, torch.Tensor]:
    return {"tokens": default_collate(windows)}


def main() -> None:
    options = job.options()
    arguments = TrainingArguments(
        options.folder,
        per_device_train_batch_size=options.batch,
        gradient_accumulation_steps=options.accumulate,
        dataloader_num_workers=options.workers,
        warmup_steps=1000,
        save_steps=10,
        use_cpu=True,
    )
    model, data = job.Model(options.folder), job.data(options)
    trainer = PlanTrainer(model, arguments, collate, data, callbacks=[Stop(options.stop)])
    trainer.train(resume_from_checkpoint=True)


if __name__ == "__main__":
    main()
