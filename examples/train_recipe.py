"""Trains a transformers model on a recipe. It resumes on any number of ranks:

    torchrun --nproc-per-node 2 examples/train_recipe.py examples/run.yaml distilbert/distilgpt2 \\
        --output_dir run --save_steps 20 --eval_strategy steps --eval_steps 20
"""

import sys

from transformers import (
    AutoModelForCausalLM,
    AutoTokenizer,
    HfArgumentParser,
    Trainer,
    TrainingArguments,
)

import rondel
import rondel.transformers


class PlanTrainer(rondel.transformers.InOrder, Trainer):
    pass


def main(path: str, name: str, *options: str) -> None:
    (arguments,) = HfArgumentParser(TrainingArguments).parse_args_into_dataclasses([*options])
    recipe = rondel.Recipe.load(path)
    trainer = PlanTrainer(
        AutoModelForCausalLM.from_pretrained(name),
        arguments,
        train_dataset=recipe.train,
        eval_dataset=recipe.validation,
        processing_class=AutoTokenizer.from_pretrained(name),
    )
    trainer.train(resume_from_checkpoint=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
