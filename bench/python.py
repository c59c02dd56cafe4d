"""The Python package against its rivals: python.py RONDEL_BENCH CORPUS."""

import random
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import grain
import numpy as np
import pydivsufsort

import rondel

Timer = Callable[[], float]


def timer(work: Callable[[], object], items: int) -> Timer:
    def seconds() -> float:
        start = time.perf_counter()
        work()
        return (time.perf_counter() - start) / items

    return seconds


def versus(work: str, baseline: str, theirs: Timer, ours: Timer, target: float | None) -> None:
    rounds = [(theirs(), ours()) for _ in range(7)]
    ratio = median(their / our for their, our in rounds)
    times = " | ".join(f"{median(times) * 1e9:,.1f} ns" for times in zip(*rounds, strict=True))
    verdict = f"{target:.3g}×{', **missed**' * (ratio < target)}" if target else ""
    print(f"| {work} | {baseline} | {times} | {ratio:.3g}× | {verdict} |", flush=True)


def lookups(sources: int, target: float) -> None:
    size, rng = 10**6, random.Random(1)
    parts = [grain.MapDataset.range(part * size, (part + 1) * size) for part in range(sources)]
    theirs, ours = grain.MapDataset.mix(parts, [1] * sources), rondel.Mix([1] * sources)
    blend = rondel.MixedDataset(parts, ours)
    first = range(2 * sources)
    assert sorted(theirs[turn] for turn in first) == sorted(blend[turn] for turn in first)
    turns = [rng.randrange(size * sources) for _ in range(20_000)]

    def each(data: Any) -> Timer:
        return timer(lambda: [data[turn] for turn in turns], len(turns))

    baseline = "Grain's `MapDataset.mix`"
    versus(f"`mix[i]`, {sources} equal sources", baseline, each(theirs), each(ours), target)
    work = f"`MixedDataset[i]` over the same {sources} Grain sources"
    versus(work, baseline, each(theirs), each(blend), None)


def batches(program: str) -> None:
    mix, turns = rondel.Mix(1 / np.arange(1, 1001)), 10**7
    sources, positions = mix.take(0, turns)
    assert all(mix[turn] == (sources[turn], positions[turn]) for turn in range(0, turns, 997))

    def rust() -> float:
        return float(subprocess.check_output([program, "batch"])) / turns

    ours = timer(lambda: mix.take(0, turns), turns)
    versus("`take` of 10⁷ turns, a turn", "the Rust batch, into reused memory", rust, ours, 1 / 1.3)


def inverse(text: bytes) -> None:
    column, index = rondel.bwt.encode(text)
    array = np.frombuffer(column, np.uint8).copy()
    assert pydivsufsort.inverse_bw_transform(index, array).tobytes() == text
    theirs = timer(lambda: pydivsufsort.inverse_bw_transform(index, array), len(text))
    assert rondel.bwt.decode(column, index, threads=1) == text
    ours = timer(lambda: rondel.bwt.decode(column, index, threads=1), len(text))
    work = f"`bwt.decode` of {len(text) / 1e6:.0f} MB on one thread, a symbol"
    versus(work, "`pydivsufsort`", theirs, ours, 5)


if __name__ == "__main__":
    print("\n| Work | Baseline | Its time | Rondel | Ratio | Target |\n" + "|---" * 6 + "|")
    lookups(10, 8)
    lookups(1000, 100)
    batches(sys.argv[1])
    inverse(Path(sys.argv[2]).read_bytes())
