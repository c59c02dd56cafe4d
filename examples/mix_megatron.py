"""Blends Megatron-Core's `GPTDataset`s with a plan, in place of its `BlendedDataset`.

Megatron sizes each data set by its weight and shuffles all its epochs together, so new weights give
it a new order. Here each is one epoch, whatever its weight, and the plan repeats it.
"""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
import torch.distributed as dist
from megatron.core.datasets.gpt_dataset import GPTDataset, GPTDatasetConfig
from megatron.core.datasets.indexed_dataset import IndexedDataset, IndexedDatasetBuilder
from megatron.core.datasets.utils import Split
from megatron.core.tokenizers import MegatronTokenizer

import rondel


def blend(
    prefixes: Mapping[str, str], config: GPTDatasetConfig, mix: rondel.Mix, samples: int
) -> rondel.MixedDataset:
    def build(prefix: str) -> GPTDataset:
        indexed = IndexedDataset(prefix)
        documents = np.arange(len(indexed), dtype=np.int32)
        return GPTDataset(indexed, prefix, documents, None, Split.train, config)

    # Rank 0 writes the index files, and the others wait to read them.
    if dist.is_initialized():
        if dist.get_rank() == 0:
            for prefix in prefixes.values():
                build(prefix)
        dist.barrier()
    datasets = {name: build(prefix) for name, prefix in prefixes.items()}
    return rondel.MixedDataset(datasets, mix, samples, repeat=True, seed=config.random_seed)


def write(prefix: Path, tokens: range) -> str:
    """Stands in for Megatron's preprocessing. No token occurs twice."""
    builder = IndexedDatasetBuilder(f"{prefix}.bin", np.uint16)
    for document in torch.tensor(tokens).split(7):
        builder.add_document(document, [len(document)])
    builder.finalize(f"{prefix}.idx")
    return str(prefix)


def configuration() -> GPTDatasetConfig:
    return GPTDatasetConfig(
        random_seed=7,
        sequence_length=4,
        tokenizer=MegatronTokenizer.from_pretrained(
            metadata_path={"library": "null-text"}, vocab_size=3000
        ),
        reset_position_ids=False,
        reset_attention_mask=False,
        eod_mask_loss=False,
    )


def main(folder: str) -> None:
    """A run of 160 samples stops after 40, and goes on with other weights."""
    texts = {"web": range(1000, 1401), "code": range(2000, 2081)}
    prefixes = {name: write(Path(folder, name), tokens) for name, tokens in texts.items()}
    mix = rondel.Mix({"web": 3, "code": 1})
    first = blend(prefixes, configuration(), mix, 160)
    second = blend(prefixes, configuration(), mix.then(40, {"web": 7, "code": 5}), 160)
    second.plan.check_resumes(first.plan, 40)
    for turn in range(160):
        print(*(first if turn < 40 else second)[turn]["tokens"].tolist())


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(temporary)
