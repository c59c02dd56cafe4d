"""Mixes Hugging Face data sets that are on disk, a sample at a time or a stretch at once."""

from tempfile import TemporaryDirectory

import numpy as np
from datasets import Dataset, DatasetDict, concatenate_datasets, load_from_disk

import rondel

with TemporaryDirectory() as folder:
    sizes = {"web": 600, "code": 200}
    texts = {name: [f"{name}-{number}" for number in range(size)] for name, size in sizes.items()}
    DatasetDict({name: Dataset.from_dict({"text": texts[name]}) for name in sizes}).save_to_disk(
        folder
    )
    datasets, mix = load_from_disk(folder), rondel.Mix({"web": 3, "code": 1})

    data = rondel.MixedDataset(datasets, mix)
    print(*(data[turn]["text"] for turn in range(400, 404)))

    # The same turns as a `Dataset`, for code that wants `map` or `filter`.
    parts = [datasets[name] for name in mix.names]
    offsets = np.cumsum([0, *map(len, parts)], dtype=np.uint64)
    sources, positions = mix.take(400, 404)
    print(*concatenate_datasets(parts).select(offsets[sources] + positions)["text"])
