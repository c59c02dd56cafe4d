"""Mixes streams, which cannot be indexed, and resumes them from nothing but the turn."""

from collections.abc import Iterator
from itertools import count, islice
from typing import Any

from datasets import Dataset, IterableDataset

import rondel


def mixed(streams: dict[str, IterableDataset], mix: rondel.Mix, start: int = 0) -> Iterator[Any]:
    """The samples from the turn `start` on, until a stream ends."""
    read = zip(mix.names, mix.counts(start).tolist(), strict=True)
    readers = [iter(streams[name].skip(so_far)) for name, so_far in read]
    for turn in count(start):
        if (sample := next(readers[mix[turn][0]], None)) is None:
            return
        yield sample


def stream(name: str, size: int) -> IterableDataset:
    texts = [f"{name}-{number}" for number in range(size)]
    return Dataset.from_dict({"text": texts}).to_iterable_dataset(num_shards=2)


streams = {"web": stream("web", 600), "code": stream("code", 4)}
mix = rondel.Mix({"web": 3, "code": 1})
print(*(sample["text"] for sample in islice(mixed(streams, mix), 8)))
print(*(sample["text"] for sample in mixed(streams, mix.then(8, {"web": 1, "code": 1}), start=8)))
