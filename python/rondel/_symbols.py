"""Bytes and integer arrays as the native module needs them, and back again."""

import array
import mmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

LARGEST = 2**32 - 1


def integers(what: str, data: Any) -> NDArray[Any]:
    """`data` as a one-dimensional array of integers, without copying a buffer."""
    if isinstance(data, str):
        raise TypeError(f"{what} is a str; use encode_strings and decode_strings, or cyclic=True")
    if isinstance(data, bytes | mmap.mmap):
        return np.frombuffer(data, np.uint8)
    if isinstance(data, list | tuple) and all(type(value) is int for value in data):
        # NumPy would make floats or objects of an empty list, or of very large values.
        _check_range(what, min(data, default=0), max(data, default=0))
        return np.array(data, np.int64)
    values = np.asarray(data)
    if values.dtype.kind not in "iu":
        kind = f"{type(data).__name__} of {values.dtype}" if values.ndim else type(data).__name__
        raise TypeError(f"{what} has the type {kind}; expected bytes or an array of integers")
    if values.ndim != 1:
        raise ValueError(f"{what} has {values.ndim} dimensions; expected 1")
    return values


def unsigned(what: str, values: NDArray[Any], copy: bool = True) -> NDArray[Any]:
    """The same values: unsigned, contiguous and native, in a copy that no thread can change."""
    dtype = values.dtype
    values = np.array(values, dtype.newbyteorder("="), order="C") if copy else values
    lowest = values.min(initial=0) if dtype.kind == "i" else 0
    _check_range(what, lowest, values.max(initial=0) if dtype.itemsize > 4 else 0)
    return values.view(f"u{dtype.itemsize}")


def like(data: Any, dtype: np.dtype[Any], result: NDArray[Any]) -> Any:
    """What the native module returned, in the type of `data`, whose items have `dtype`."""
    result = result.view(dtype.newbyteorder("=")).astype(dtype, copy=False)
    if isinstance(data, bytearray):
        return bytearray(result.data)
    if isinstance(data, bytes | mmap.mmap | memoryview) and dtype == np.uint8:
        return result.tobytes()
    if isinstance(data, array.array):
        return array.array(data.typecode, result.tobytes())
    return result.tolist() if isinstance(data, list) else result


def _check_range(what: str, lowest: int, highest: int) -> None:
    if lowest < 0 or highest > LARGEST:
        value = lowest if lowest < 0 else highest
        raise ValueError(f"{what} holds {value}; expected values from 0 to 2**32 - 1")
