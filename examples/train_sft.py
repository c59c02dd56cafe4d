"""TRL's `SFTTrainer` on chats that are tokenised already, with their masks."""

from datasets import Dataset
from transformers import PreTrainedModel, PreTrainedTokenizerBase
from trl import SFTConfig, SFTTrainer

import rondel
import rondel.transformers


class PlanTrainer(rondel.transformers.InOrder, SFTTrainer):
    pass


def sft(
    model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, chats: Dataset, config: SFTConfig
) -> PlanTrainer:
    said = {"length": 32, "long": "truncate", "holdout": "10%", "sources": {"chat": {"weight": 1}}}
    recipe = rondel.Recipe(said, sources={"chat": chats})
    data = {"train_dataset": recipe.train, "eval_dataset": recipe.validation}
    return PlanTrainer(model, config, processing_class=tokenizer, **data)
