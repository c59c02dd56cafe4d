"""Integer arguments, with errors that name them."""

import operator
from typing import SupportsIndex


def integer(what: str, value: SupportsIndex, low: int, high: int) -> int:
    """`value` as an int from `low` to `high`, both included."""
    try:
        number = operator.index(value)
    except TypeError:
        kind = type(value).__name__
        raise TypeError(f"{what} has the type {kind}; expected an integer") from None
    if not low <= number <= high:
        raise ValueError(f"{what} is {number}; expected an integer from {low} to {high}")
    return number
