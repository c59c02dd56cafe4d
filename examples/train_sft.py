"""TRL's `SFTTrainer` on a plan. It takes only a Hugging Face `Dataset`, so it starts on one row."""

from datasets import Dataset
from transformers import PreTrainedModel, PreTrainedTokenizerBase, default_data_collator
from trl import SFTConfig, SFTTrainer

import rondel
import rondel.transformers


class PlanTrainer(rondel.transformers.InOrder, SFTTrainer):
    pass


def sft(
    model: PreTrainedModel,
    tokenizer: PreTrainedTokenizerBase,
    data: rondel.MixedDataset,
    **options: object,
) -> PlanTrainer:
    """`data` has `Packed` sources. TRL's own collator would drop their `position_ids`."""
    config = SFTConfig(dataset_kwargs={"skip_prepare_dataset": True}, **options)
    one_row = Dataset.from_list([data[0]])
    trainer = PlanTrainer(model, config, default_data_collator, one_row, processing_class=tokenizer)
    trainer.train_dataset = data
    return trainer
