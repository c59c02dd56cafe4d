"""The arguments that name files of tokens."""

import os
from collections.abc import Iterable

import numpy as np
from numpy.typing import DTypeLike

from rondel._native import TokenFile

Path = str | os.PathLike[str]


def open_all(paths: Path | Iterable[Path], dtype: DTypeLike | None) -> list[TokenFile]:
    """Reads only headers. Every file must have one type."""
    if isinstance(paths, set | frozenset):
        raise TypeError("paths is a set, whose order changes between runs; sort it")
    if dtype is not None and np.dtype(dtype).kind not in "iu":
        raise TypeError(f"dtype is {np.dtype(dtype)}; expected a type of integers")
    code = None if dtype is None else np.dtype(dtype).str
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    names = [os.fsdecode(os.path.abspath(path)) for path in given]
    files = [TokenFile(name, code) for name in names]
    if not files:
        raise ValueError("there are no paths; expected at least one file of tokens")

    named: dict[str, str] = {}
    for name, file in zip(names, files, strict=True):
        # A pattern such as `web.*` gives both files of a pair, which would count it twice.
        if (first := named.setdefault(file.path, name)) != name:
            raise ValueError(f"{first} and {name} are one corpus; give only one of them")
        if file.dtype != files[0].dtype:
            kinds = [f"{it.path} holds {np.dtype(it.dtype)}" for it in (files[0], file)]
            raise ValueError(f"{kinds[0]}, but {kinds[1]}; expected one type")
    return files
