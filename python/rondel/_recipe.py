"""One file that describes a run's data."""

import json
import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from rondel._dataset import MixedDataset, dataset_of
from rondel._documents import documents_of
from rondel._files import Path
from rondel._native import open_recipe
from rondel._packed import Packed, packed_of
from rondel._sources import Unread, reader_of


class Recipe:
    """A run's data, from a mapping with a recipe's keys. `Recipe.load` reads those from a file.

    `sources` gives, by name, the data for sources that have no `files`: anything `Packed` takes.

    >>> said = {"length": 4, "holdout": 1, "sources": {"chat": {"weight": 1}}}
    >>> recipe = Recipe(said, sources={"chat": [[5, 6], [7, 8, 9], [3, 4]]})
    >>> len(recipe.train), len(recipe.validation["chat"])
    (1, 1)
    """

    __module__ = "rondel"

    train: MixedDataset

    def __init__(self, recipe: Mapping[str, Any], sources: Mapping[str, Any] | None = None) -> None:
        if not isinstance(recipe, Mapping):
            kind = type(recipe).__name__
            raise TypeError(f"recipe has the type {kind}; expected a mapping, or use Recipe.load")
        self._open(json.dumps(recipe, default=_plain).encode(), None, os.getcwd(), sources or {})

    @classmethod
    def load(cls, path: Path, sources: Mapping[str, Any] | None = None) -> "Recipe":
        """Reads YAML or JSON, whose paths are relative to the file."""
        recipe, folder = cls.__new__(cls), os.path.dirname(os.path.abspath(path))
        with open(path, "rb") as file:
            recipe._open(file.read(), os.fsdecode(path), folder, sources or {})
        return recipe

    def _open(self, text: bytes, name: str | None, folder: str, given: Mapping[str, Any]) -> None:
        readers = {key: reader_of(source) for key, source in given.items()}
        plan, skips, opened = open_recipe(text, name, folder, readers)
        datasets, exclude = [], {}
        for key, (rows, held, corpus, isolate, excluded) in zip(plan.names, opened, strict=True):
            source = given[key] if corpus is None else documents_of(corpus, rows.cache)
            if (parts := rows.packing.parts) is not None:
                source = Unread(source, parts, held)
            reader = readers[key] if corpus is None else corpus
            datasets.append(packed_of(source, reader, rows, isolate, held))
            if excluded:
                exclude[key] = excluded
        self.train = dataset_of(datasets, plan, skips, exclude)

    @cached_property
    def validation(self) -> dict[str, Packed]:
        """By name, the held-out rows of each source that has any."""
        sources = zip(self.train.mix.names, self.train.datasets, strict=True)
        held = {name: it.held_out for name, it in sources if isinstance(it, Packed) and it.holdout}
        return {name: rows for name, rows in held.items() if len(rows)}

    def __repr__(self) -> str:
        return f"Recipe(<{len(self.train.datasets)} sources, {len(self.train)} turns>)"


def _plain(value: Any) -> Any:
    """What JSON lacks, as a recipe would have it."""
    if isinstance(value, range) and value.step == 1:
        return f"{value.start}..{value.stop}"
    if isinstance(value, np.generic) and not isinstance(value, np.floating):
        return value.item()
    if isinstance(value, type) and issubclass(value, np.generic):
        return np.dtype(value).name
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset):
        return sorted(value)
    return list(value) if isinstance(value, Iterable) else str(value)
