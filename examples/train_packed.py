"""Megatron files of two corpora, packed, blended 3:1 in tokens, and trained on under `Trainer`.

Stop it at any time, and start it again on any number of ranks:

    torchrun --nproc-per-node 2 examples/train_packed.py web_text_document code_text_document run
"""

import os
import sys

from transformers import LlamaConfig, LlamaForCausalLM, Trainer, TrainingArguments
from transformers.trainer_utils import get_last_checkpoint

import rondel
import rondel.transformers

LENGTH = 256
VOCABULARY = 50_304


class PlanTrainer(rondel.transformers.InOrder, Trainer):
    pass


def tiny_llama() -> LlamaForCausalLM:
    """With a cache, transformers would ignore `position_ids`, and pieces would see each other."""
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2}
    config = LlamaConfig(vocab_size=VOCABULARY, num_attention_heads=2, use_cache=False, **sizes)
    return LlamaForCausalLM(config)


def main(web: str, code: str, folder: str) -> None:
    model, files = tiny_llama(), {"web": web, "code": code}
    rows = {name: rondel.Packed(rondel.Documents(path), LENGTH) for name, path in files.items()}
    data = rondel.MixedDataset(rows, rondel.Mix({"web": 3, "code": 1}), seed=7)
    arguments = TrainingArguments(folder, per_device_train_batch_size=1, save_steps=4, use_cpu=True)
    trainer = PlanTrainer(model, arguments, train_dataset=data)
    os.makedirs(folder, exist_ok=True)  # Trainer does this on rank 0 alone.
    trainer.train(get_last_checkpoint(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
