"""Exact, fast algorithms for things that take turns.

>>> mix = Mix({"web": 0.67, "code": 0.15, "books": 0.18})
>>> mix[10**12]
(0, 670000000000)
>>> mix.counts(100).tolist()
[67, 15, 18]
"""

from rondel import bwt
from rondel._dataset import MixedDataset
from rondel._documents import Documents
from rondel._native import Mix, Plan, Queue, Schedule, __version__
from rondel._packed import Packed
from rondel._packing import Packing
from rondel._recipe import Recipe
from rondel._sampler import ShardSampler
from rondel._tokens import Tokens

__all__ = [
    "Documents",
    "Mix",
    "MixedDataset",
    "Packed",
    "Packing",
    "Plan",
    "Queue",
    "Recipe",
    "Schedule",
    "ShardSampler",
    "Tokens",
    "__version__",
    "bwt",
]
