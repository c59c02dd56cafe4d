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


def position(what: str, value: SupportsIndex, length: int) -> int:
    """`value` as an index into `length` items. A negative one counts from the end."""
    number = operator.index(value)
    if not -length <= number < length:
        raise IndexError(f"{what} {number} is outside a data set of {length}")
    return number % length
