"""From a recipe to its first batch: recipe.py TARGET. Prints what `report.py` reads."""

import json
import multiprocessing
import re
import struct
import sys
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from timing import versus

import rondel

LENGTH = 4096
SHARES = {"web": 7, "code": 2, "books": 1}
RANDOM = np.random.default_rng(1)


def write_corpus(prefix: Path, documents: int) -> int:
    """Megatron's pair of files, and their tokens. Those are all 0, and take no room on the disk."""
    lengths = RANDOM.lognormal(np.log(400), 1.1, documents).astype(np.int32) + 1
    ends = np.cumsum(lengths, dtype=np.int64)
    with open(f"{prefix}.idx", "wb") as index:
        index.write(b"MMIDIDX\0\0" + struct.pack("<QBQQ", 1, 8, documents, documents + 1))
        for array in (lengths, 2 * (ends - lengths), np.arange(documents + 1)):
            index.write(array)
    with open(f"{prefix}.bin", "wb") as tokens:
        tokens.truncate(2 * int(ends[-1]))
    return int(ends[-1])


def write_recipe(folder: Path, documents: int) -> dict[str, object]:
    """Three sources with a holdout, and a budget of most of an epoch."""
    folder.mkdir()
    tokens = sum(write_corpus(folder / name, documents * it // 10) for name, it in SHARES.items())
    sources = {name: {"files": folder / name, "weight": it} for name, it in SHARES.items()}
    return {"length": LENGTH, "tokens": tokens * 9 // 10, "holdout": "0.1%", "sources": sources}


def first_batch(said: dict[str, object], cache: Path | None = None) -> None:
    import rondel.torch

    recipe = rondel.Recipe(said | {"cache": cache} if cache else said)
    assert len(recipe.validation) == len(SHARES)
    assert next(iter(rondel.torch.Loader(recipe.train, 8)))["input_ids"].shape == (8, LENGTH)


def megatron_batch(folder: Path, tokens: int, cache: Path) -> None:
    from megatron.core.datasets.blended_megatron_dataset_builder import (
        BlendedMegatronDatasetBuilder,
    )
    from megatron.core.datasets.gpt_dataset import GPTDataset, GPTDatasetConfig
    from megatron.core.tokenizers import MegatronTokenizer
    from torch.utils.data import DataLoader, default_collate

    config = GPTDatasetConfig(
        random_seed=1,
        sequence_length=LENGTH,
        blend=([str(folder / name) for name in SHARES], [*map(float, SHARES.values())]),
        split="999,1,0",
        path_to_cache=str(cache),
        tokenizer=MegatronTokenizer.from_pretrained(
            metadata_path={"library": "null-text"}, vocab_size=50_257
        ),
        reset_position_ids=False,
        reset_attention_mask=False,
        eod_mask_loss=False,
        create_attention_mask=False,
    )
    sizes = [tokens // LENGTH, tokens // LENGTH // 1000, 0]
    train, *_ = BlendedMegatronDatasetBuilder(GPTDataset, sizes, lambda: True, config).build()
    batches = DataLoader(train, 8, collate_fn=default_collate)
    assert next(iter(batches))["tokens"].shape == (8, LENGTH)


def status(name: str) -> int:
    return 1024 * int(re.findall(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def own_memory(said: dict[str, object], cache: Path) -> int:
    """What a rank cannot share with the others: all but the mapped files."""
    import rondel.torch

    before = status("RssAnon")
    recipe = rondel.Recipe(said | {"cache": cache})
    held = recipe.validation, next(iter(rondel.torch.Loader(recipe.train, 8)))
    assert all(held)
    return status("RssAnon") - before


def unread_memory(said: dict[str, object]) -> int:
    data = rondel.Recipe(said).train
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    before = status("VmRSS")
    data.unread(len(data) // 2)
    return status("VmHWM") - before


def apart(work: object, *arguments: object) -> int:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(work, arguments)


def unread(said: dict[str, object], size: str) -> None:
    data = rondel.Recipe(said).train

    def pack() -> list[rondel.Packed]:
        return [rondel.Packed(rows.source, LENGTH, holdout="0.1%") for rows in data.datasets]

    more = {"Rondel's memory": apart(unread_memory, said)}
    work = f"`unread` halfway through {size} documents"
    versus(work, "packing them", pack, lambda: data.unread(len(data) // 2), 1, None, 5, more)


def main(folder: Path) -> None:
    print(json.dumps("recipe"))
    said, caches = write_recipe(folder / "7", 10**7), (folder / f"cache-{it}" for it in count())

    def ours() -> None:
        first_batch(said)

    def filling() -> None:
        first_batch(said, next(caches))

    def theirs() -> None:
        megatron_batch(folder / "7", said["tokens"], next(caches))

    def cached() -> None:
        first_batch(said, folder / "kept")

    for work in (ours, theirs, cached):
        work()
    work = "From a recipe over 10⁷ documents to the first batch"
    versus(work, "Megatron-Core's builder", theirs, ours, 1, 4)
    versus("The same, filling a cache", "Megatron-Core's builder", theirs, filling, 1)
    versus("The same from that cache", "Rondel with none", ours, cached, 1, 10)
    unread(write_recipe(folder / "6", 10**6), "10⁶")
    unread(said, "10⁷")

    large = write_recipe(folder / "8", 10**8)
    apart(first_batch, large, folder / "large")
    memory = apart(own_memory, large, folder / "large")
    work = "A rank's own memory, from the cache of 10⁸ documents"
    print(json.dumps({"Work": work, "Rondel's memory": memory}))


if __name__ == "__main__":
    with TemporaryDirectory(dir=sys.argv[1]) as temporary:
        main(Path(temporary))
