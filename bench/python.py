"""The Python package against its rivals: python.py TARGET. Prints what `report.py` reads."""

import json
import os
import random
import sys
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import datasets
import grain
import numpy as np
import pydivsufsort
from megatron.core.datasets import helpers
from timing import Work, versus
from torch.utils.data import DataLoader

import rondel


def zipf(sources: int) -> np.ndarray:
    weights = 1 / np.arange(1, sources + 1)
    return weights / weights.sum()


def lookups(kind: str, weights: list[float]) -> None:
    """Both sides find the source of a random turn, and fetch from the same Grain data set."""
    size, rng, sources = 10**6, random.Random(1), len(weights)
    parts = [grain.MapDataset.range(part * size, (part + 1) * size) for part in range(sources)]
    theirs = grain.MapDataset.mix(parts, weights)
    ours = rondel.MixedDataset(parts, rondel.Mix(weights))
    for data in (theirs, ours):
        first = [item for turn in range(5000) if (item := data[turn]) < size]
        assert first == list(range(len(first)))
        assert abs(len(first) - 5000 * weights[0] / sum(weights)) < 100
    turns = [rng.randrange(min(len(theirs), len(ours))) for _ in range(10_000)]

    def each(data: Any) -> Work:
        return lambda: [data[turn] for turn in turns]

    work = f"`MixedDataset[i]`, {sources:,} {kind} weights"
    versus(work, "Grain's `MapDataset.mix`", each(theirs), each(ours), len(turns))


def batches(sources: int) -> None:
    weights, turns = zipf(sources), 2 * 10**6
    mix = rondel.Mix(weights)

    def megatron() -> tuple[np.ndarray, np.ndarray]:
        chosen, positions = np.zeros(turns, np.int16), np.zeros(turns, np.int64)
        helpers.build_blending_indices(chosen, positions, weights, sources, turns, False)
        return chosen, positions

    for chosen, _ in (megatron(), mix.take(0, turns)):
        assert abs(np.bincount(chosen) - turns * weights).max() < 2
    work, baseline = f"`mix.take`, {sources:,} Zipf weights", "Megatron-Core's blending index"
    versus(work, baseline, megatron, lambda: mix.take(0, turns), turns)


def planned() -> None:
    turns = 10**6
    plan = rondel.Plan([10**7] * 1000, rondel.Mix(zipf(1000)), seed=1)

    def each() -> list[tuple[int, int, int]]:
        return [plan[turn] for turn in range(turns)]

    assert np.array_equal(np.stack(plan.take(0, turns), 1), each())
    work = "`plan.take`, shuffled, 1,000 Zipf weights"
    versus(work, "`plan[turn]` for each", each, lambda: plan.take(0, turns), turns, 8)


def arrow(folder: Path) -> None:
    weights, size, steps = [0.5, 0.3, 0.15, 0.05], 200_000, 500
    for source in range(len(weights)):
        texts = [f"{source} {item} {'word ' * 40}" for item in range(size)]
        datasets.Dataset.from_dict({"text": texts}).save_to_disk(folder / str(source))
    parts = [datasets.load_from_disk(folder / str(source)) for source in range(len(weights))]
    theirs = datasets.interleave_datasets([part.shuffle(1) for part in parts], weights, seed=1)
    ours = rondel.MixedDataset(parts, rondel.Mix(weights), seed=1)

    def load(data: Any) -> Work:
        return lambda: [batch["text"] for batch in islice(DataLoader(data, 64), steps)]

    for data in (theirs, ours):
        texts = [text for batch in load(data)() for text in batch]
        assert texts[:999] == [data[turn]["text"] for turn in range(999)]
        assert len({*texts}) == 64 * steps
    work = "`DataLoader` over 4 shuffled Arrow data sets, batches of 64"
    versus(work, "`interleave_datasets`", load(theirs), load(ours), 64 * steps, 1)


def inverse(text: bytes) -> None:
    column, index = rondel.bwt.encode(text)
    array = np.frombuffer(column, np.uint8).copy()

    def theirs() -> np.ndarray:
        return pydivsufsort.inverse_bw_transform(index, array)

    def ours() -> bytes:
        return rondel.bwt.decode(column, index, threads=1)

    assert theirs().tobytes() == ours() == text
    work = f"`bwt.decode` of {len(text) / 1e6:.0f} MB"
    versus(work, "`pydivsufsort`", theirs, ours, len(text), 5)


def cold_reads(folder: Path) -> None:
    """Each order gets a new file of 512 MiB, which is dropped from the page cache."""
    windows, plain = 8192, 0
    orders = [{}, {"seed": 1}, {"seed": 1, "block": 256}, {"seed": 1, "block": 1024}]

    def bytes_read() -> int:
        counters = dict(line.split(": ") for line in Path("/proc/self/io").read_text().splitlines())
        return int(counters["read_bytes"])

    for number, options in enumerate(orders):
        with (folder / f"{number}.bin").open("wb") as file:
            np.arange(2**27, dtype=np.uint32).tofile(file)
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        tokens = rondel.Tokens(file.name, np.uint32, 1024)
        data, before = rondel.MixedDataset([tokens], rondel.Mix([1]), **options), bytes_read()
        assert all(data[turn][0] == 1024 * data.plan[turn][2] for turn in range(windows))
        read = bytes_read() - before
        plain = plain or read
        order = ", ".join(f"`{name}={value}`" for name, value in options.items()) or "in order"
        print(json.dumps({"Order": order, "Read into memory": read, "Multiple": read / plain}))


if __name__ == "__main__":
    target = Path(sys.argv[1])
    datasets.disable_progress_bars()
    print(json.dumps("python"))
    for sources in (10, 1000):
        lookups("Zipf", zipf(sources).tolist())
        lookups("equal", [1] * sources)
    for sources in (10, 1000):
        batches(sources)
    planned()
    with TemporaryDirectory(dir=target) as folder:
        arrow(Path(folder))
        inverse((target / "corpora/english").read_bytes())
        print(json.dumps("cold"))
        cold_reads(Path(folder))
