from decimal import Decimal
from fractions import Fraction
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st

from rondel import Mix, MixedDataset

SAMPLE = Path(__file__).parents[2] / "crates/rondel/tests/samples/mix-v1.json"

numbers = st.one_of(
    st.integers(0, 5),
    st.integers(0, 2**70),
    st.floats(0, allow_infinity=False),
    st.fractions(0, max_denominator=1000),
    st.decimals(0, 100, places=3),
)


@given(st.lists(numbers, min_size=1, max_size=8).filter(any), st.integers(0, 2**64 - 20))
def test_the_order_is_the_specified_one(weights, start):
    mix = Mix(weights)
    assert mix.phases == [(0, reference.whole(weights))]
    assert mix.counts(start).tolist() == reference.counts(weights, start)
    expected = [reference.turn(weights, turn) for turn in range(start, start + 20)]
    assert [mix[turn] for turn in range(start, start + 20)] == expected
    assert list(zip(*mix.take(start, start + 20), strict=True)) == expected


@pytest.mark.parametrize(
    "weights",
    [
        [0.1, 0.2, 0.7],
        (Fraction(1, 30), Fraction(1, 15), Fraction(7, 30)),
        [Decimal("1E+3"), 2000.0, np.int16(7000)],
        [10**30, 2 * 10**30, 7 * 10**30],
        {"0": 1, "1": 2, "2": 7},
        {"a": 1, "b": 2, "c": 7}.values(),
        np.array([1, 0, 2, 0, 7], np.uint8)[::2],
        *(np.array(["0.1", "0.2", "0.7"], kind) for kind in ["f2", "f4", ">f4", "f8", "g"]),
    ],
)
def test_only_proportions_matter(weights):
    assert Mix(weights) == Mix([1, 2, 7])


def test_phases_carry_positions_over_and_leave_the_original_alone():
    mix = Mix({"web": 3, "code": 1})
    later = mix.then(8, {"math": 2, "web": 1})
    assert (mix.names, later.names) == (["web", "code"], ["web", "code", "math"])
    assert later.counts(11).tolist() == [7, 2, 2]
    assert list(islice(later, 8)) == list(islice(mix, 8))
    assert repr(later) == "Mix({'web': 3, 'code': 1}).then(8, {'web': 1, 'code': 0, 'math': 2})"


def test_a_repr_that_hides_something_has_a_digest():
    assert repr(Mix(range(8))) == "Mix([0, 1, 2, 3, 4, 5, 6, 7])"
    ten = repr(Mix(range(10)))
    assert ten == "Mix([0, 1, 2, 3, 4, 5, 6, 7, ... 2 more]) <digest dd8c3a3ca2af706f>"
    four = Mix([1, 1]).then(1, [1, 2]).then(2, [1, 3]).then(3, [1, 4])
    assert "digest" not in repr(four)
    hidden = [four.then(4, [1, 5]), four.then(4, [1, 6]), four.then(5, [1, 5])]
    hidden += [Mix([1] * 8 + [2]), Mix([1] * 8 + [3])]
    hidden += [Mix(dict.fromkeys("abcdefghi", 1)), Mix(dict.fromkeys("abcdefghj", 1))]
    assert len(set(map(repr, hidden))) == len(hidden)


def test_a_series_keeps_its_names():
    mix = Mix(pd.Series({"web": 3, "code": 1}))
    assert mix == Mix({"web": 3, "code": 1})
    assert mix.then(4, pd.Series({"code": 5, "web": 2})).phases[1] == (4, [2, 5])
    assert mix.until_exhausted(pd.Series({"code": 2, "web": 100})) == 10
    assert "".join(MixedDataset(pd.Series({"code": "X", "web": "abc"}), mix)) == "abXc"
    assert Mix(pd.Series([3, 1], index=[7, 2])) == Mix([3, 1])
    assert Mix([1, 1]).then(4, pd.Series({"b": 5})) == Mix([1, 1]).then(4, {"b": 5})


def test_membership_asks_about_names():
    mix = Mix({"web": 1, "off": 0})
    assert [item in mix for item in ["web", "off", "code"]] == [True, True, False]
    with pytest.raises(TypeError, match="expected a str"):
        _ = (0, 9) in mix


def test_print_options_change_no_weight():
    with np.printoptions(legacy="1.13"):
        assert Mix(np.array([0.1, 0.2, 0.7], np.float16)) == Mix([1, 2, 7])


def test_the_ends_of_the_order():
    mix = Mix([0, 1])
    assert mix[2**64 - 1] == (1, 2**64 - 1)
    assert mix.take(2**64 - 1, 2**64)[1].tolist() == [2**64 - 1]
    assert mix.take(5, 5)[0].size == 0
    assert Mix([1, 1]).until_exhausted([2**63, 2**63]) == 2**64
    assert Mix({"a": 3, "b": 1}).until_exhausted({"b": 2, "a": 100}) == 10


def test_a_saved_mix_opens_whole():
    text = SAMPLE.read_text(encoding="utf-8")
    assert Mix.from_json(text).to_json() == text.strip()
    assert Mix.from_json(text.encode("utf-8-sig")) == Mix.from_json(text)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Mix([]), ValueError, "no weights"),
        (lambda: Mix([0, 0.0]), ValueError, "every weight is 0"),
        (lambda: Mix({"web": 1, "code": -0.5}), ValueError, '"code", -0.5, is negative'),
        (lambda: Mix([1, float("nan")]), ValueError, "source 1, NaN, is not a number"),
        (lambda: Mix([Decimal("inf")]), ValueError, "is infinite"),
        (lambda: Mix([10**5000]), ValueError, "digits|characters"),
        (lambda: Mix(np.ones((2, 2))), ValueError, "2 dimensions"),
        (lambda: Mix([1, "2"]), TypeError, "source 1 has the type str"),
        (lambda: Mix([1j]), TypeError, "complex"),
        (lambda: Mix({1: 2}), TypeError, "a name has the type int"),
        (lambda: Mix({1, 2}), TypeError, "set"),
        (lambda: Mix(b"12"), TypeError, "bytes"),
        (lambda: Mix(3), TypeError, "int"),
        (lambda: Mix([1])[-1], IndexError, "-1"),
        (lambda: Mix([1])[2**64], IndexError, "18446744073709551616"),
        (lambda: Mix([1])[1e3], TypeError, "float"),
        (lambda: Mix([1]).counts(-1), ValueError, "turns is -1"),
        (lambda: Mix([1]).take(2, 1), ValueError, "stop is 1"),
        (lambda: Mix([1]).take(0, 2**64 + 1), ValueError, "stop is"),
        (lambda: Mix([1]).take(0, 2**58), MemoryError, "allocate"),
        (lambda: Mix([1]).take(0, 2**64), MemoryError, "allocate"),
        (lambda: Mix([1, 1]).then(5, [1]), ValueError, "2 sources but 1 weights"),
        (lambda: Mix([1, 1]).until_exhausted([1]), ValueError, "2 sources but 1 sizes"),
        (lambda: Mix([1, 1]).until_exhausted([1, -1]), ValueError, r"sizes\[1\] is -1"),
        (lambda: Mix({"a": 1}).until_exhausted({}), ValueError, 'no size for "a"'),
        (lambda: Mix.from_json('{"version": 2}'), ValueError, "version 2"),
        (lambda: Mix.from_json({}), TypeError, "dict"),
    ],
)
def test_errors_name_the_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()
