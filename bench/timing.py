"""Timing on a noisy machine: contenders alternate, and ratios are taken round by round."""

import json
import time
from collections.abc import Callable
from statistics import median

Work = Callable[[], object]


def seconds(work: Work) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def versus(
    work: str,
    baseline: str,
    theirs: Work,
    ours: Work,
    items: int,
    target: float | None = None,
    rounds: int = 7,
    more: dict[str, float] | None = None,
) -> None:
    """Prints a row for `report.py`, with the times for one of `items`."""
    times = [(seconds(theirs) / items, seconds(ours) / items) for _ in range(rounds)]
    row = {"Work": work, "Baseline": baseline}
    row |= zip(["Its time", "Rondel's time"], map(median, zip(*times, strict=True)), strict=True)
    row |= {"Ratio": median(a / b for a, b in times), "Target": target}
    print(json.dumps(row | (more or {})), flush=True)
