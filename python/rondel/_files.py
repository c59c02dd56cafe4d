"""The arguments that name files of tokens."""

import os
from collections.abc import Iterable

import numpy as np
from numpy.typing import DTypeLike

from rondel._native import TokenFile

Path = str | os.PathLike[str]


def open_all(paths: Path | Iterable[Path], dtype: DTypeLike | None) -> list[TokenFile]:
    """Files, folders and patterns. Every file must have one type."""
    if isinstance(paths, set | frozenset):
        raise TypeError("paths is a set, whose order changes between runs; sort it")
    if dtype is not None and np.dtype(dtype).kind not in "iu":
        raise TypeError(f"dtype is {np.dtype(dtype)}; expected a type of integers")
    code = None if dtype is None else np.dtype(dtype).str
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    return TokenFile.open_all(os.getcwd(), [os.fsdecode(path) for path in given], code)
