"""Makes Hugging Face's `Trainer` read a `MixedDataset` in order, and resume it exactly."""

# mypy: disable-error-code="import-not-found"

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rondel.torch import Sampler

__all__ = ["InOrder"]

_STATE = "rondel_sampler.json"

if TYPE_CHECKING:
    _Trainer = Any
else:
    _Trainer = object


class InOrder(_Trainer):  # type: ignore[misc]
    """Put this before `Trainer`, or any subclass of it: `class Mine(InOrder, Trainer): ...`.

    The plan is the whole run, so it trains for one epoch. Checkpoints keep the sampler's state.
    Samples reach the collator as they are, whatever `remove_unused_columns` says.
    """

    _plan_sampler: Sampler | None = None
    # Those trained on since the start or the resume. The loader's workers are further on.
    _plan_batches = 0

    def train(self, resume_from_checkpoint: str | bool | None = None, **options: Any) -> Any:
        from transformers.trainer_utils import get_last_checkpoint

        args, checkpoint = self.args, resume_from_checkpoint
        sampler = Sampler(self.train_dataset, args.train_batch_size)
        if checkpoint is True:
            checkpoint = get_last_checkpoint(args.output_dir)
        if checkpoint:
            state = json.loads(Path(str(checkpoint), _STATE).read_text("utf-8"))
            # Trainer works out its last step from the loader's length, in today's batches a step.
            batches = state["steps"] * args.gradient_accumulation_steps
            sampler.load_state_dict(state | {"batches": batches})

        steps = -(-len(sampler) // (args.train_batch_size * args.gradient_accumulation_steps))
        if args.max_steps > steps:
            raise ValueError(f"max_steps is {args.max_steps}, but the plan ends at step {steps}")
        args.ignore_data_skip, args.num_train_epochs = True, 1
        self._plan_sampler, self._plan_batches = sampler, 0
        return super().train(resume_from_checkpoint, **options)

    def get_train_dataloader(self) -> Any:
        """It is not prepared by Accelerate, which would share out each rank's turns again."""
        from torch.utils.data import DataLoader

        args = self.args
        return DataLoader(
            self.train_dataset,
            args.train_batch_size,
            sampler=self._plan_sampler or Sampler(self.train_dataset, args.train_batch_size),
            collate_fn=self.data_collator,
            num_workers=args.dataloader_num_workers,
            pin_memory=args.dataloader_pin_memory,
            prefetch_factor=args.dataloader_prefetch_factor,
        )

    def training_step(self, *args: Any, **options: Any) -> Any:
        self._plan_batches += 1
        return super().training_step(*args, **options)

    def save_model(self, output_dir: str | None = None, **options: Any) -> None:
        super().save_model(output_dir, **options)
        if self._plan_sampler is not None and self.args.should_save:
            state = self._plan_sampler.state_dict(self._plan_batches)
            text = json.dumps(state | {"steps": self.state.global_step})
            Path(output_dir or self.args.output_dir, _STATE).write_text(text, "utf-8")
