import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st

from rondel import Mix, Plan

WEIGHTS = st.lists(st.integers(0, 6), min_size=3, max_size=3).filter(any)
MIX = Mix({"web": 3, "code": 1})
SIZES = {"code": 10, "web": 100}


def mix_of(phases):
    mix = Mix(phases[0])
    for start in sorted(phases)[1:]:
        mix = mix.then(start, phases[start])
    return mix


@given(
    WEIGHTS,
    st.dictionaries(st.integers(1, 30), WEIGHTS, max_size=2),
    st.lists(st.integers(0, 12), min_size=3, max_size=3),
    st.lists(st.sampled_from([0, 0.5, 1, 1.25, 3]), min_size=3, max_size=3),
    st.none() | st.integers(0, 2**64 - 1),
    st.none() | st.integers(1, 3),
)
def test_a_drain_is_the_specified_one(first, later, sizes, epochs, seed, block):
    mix, block = mix_of({0: first} | later), None if seed is None else block
    plan = Plan(sizes, mix, seed=seed, epochs=epochs, drain=True, block=block)
    limits = [math.floor(Fraction(e) * size) for e, size in zip(epochs, sizes, strict=True)]
    expected, counts = [], [0, 0, 0]
    for source in reference.drain(dict(mix.phases), limits):
        position, size = counts[source], sizes[source]
        item = position % size
        if seed is not None:
            item = reference.shuffled(position, size, seed, source, block)
        expected.append((source, position // size, item))
        counts[source] += 1

    assert list(plan) == expected
    assert list(zip(*plan.take(0, len(plan)), strict=True)) == expected
    assert plan.counts(len(plan)).tolist() == counts
    for source, size in enumerate(sizes):
        for item in range(size):
            turns = [turn for turn, (s, _, i) in enumerate(expected) if (s, i) == (source, item)]
            assert plan.turns_of(source, item).tolist() == turns


@given(st.integers(1, 400), st.integers(1, 20), st.integers(0, 2**64 - 1), st.integers(0, 2**62))
def test_the_block_shuffle_is_the_specified_one(size, block, seed, turn):
    plan = Plan([size], Mix([1]), 2**64, repeat=True, seed=seed, block=block)
    assert plan[turn] == (0, turn // size, reference.shuffled(turn, size, seed, 0, block))


@given(WEIGHTS, WEIGHTS, st.integers(1, 2**40), st.integers(1, 50), st.integers(1, 20))
def test_a_ramp_is_the_specified_phases(first, last, start, length, steps):
    expected = Mix(first)
    for turn, weights in reference.ramp(start, start + length, first, last, steps):
        expected = expected.then(turn, weights)
    assert Mix(first).ramp(start, start + length, last, steps) == expected


def test_a_change_may_keep_the_later_phases():
    planned = MIX.then(100, {"math": 1})
    assert planned.then(40, {"web": 1}).phases == [(0, [3, 1]), (40, [1, 0, 0])]
    kept = planned.then(40, {"web": 1}, keep_later=True)
    assert kept.phases == [(0, [3, 1]), (40, [1, 0, 0]), (100, [0, 0, 1])]


@given(WEIGHTS, st.lists(st.integers(0, 10**9), min_size=3, max_size=3))
def test_covering_takes_no_turn_more_than_it_needs(weights, sizes):
    mix = Mix(weights)
    turns, needed = mix.until_covered(sizes), np.where(weights, sizes, 0)
    assert all(mix.counts(turns) >= needed)
    assert turns == 0 or any(mix.counts(turns - 1) < needed)


@pytest.mark.parametrize(
    ("epochs", "counts"),
    [
        (None, [100, 10]),
        (2, [200, 20]),
        ({"code": 4}, [100, 40]),
        ([0.29, 0.3], [29, 3]),  # 0.29 * 100 is 28.999… in floating point
        (np.array([0.29, 0.7], np.float32), [29, 7]),
        (Fraction(1, 3), [33, 3]),
    ],
)
def test_epochs_are_exact(epochs, counts):
    plan = Plan(SIZES, MIX, epochs=epochs, drain=True)
    assert plan.counts(len(plan)).tolist() == counts


def test_a_plan_is_a_value_that_survives_saving():
    plans = [
        Plan(SIZES, MIX),
        Plan(SIZES, MIX, 30),
        Plan(SIZES, MIX, seed=0),
        Plan(SIZES, MIX, seed=0, block=4),
        Plan(SIZES, MIX, epochs=2, drain=True),
        Plan(SIZES, MIX, 2**64, repeat=True),
    ]
    for plan in plans:
        for copy in (Plan.from_json(plan.to_json()), pickle.loads(pickle.dumps(plan))):
            assert (copy, hash(copy), repr(copy)) == (plan, hash(plan), repr(plan))
            assert copy[-1] == plan[plan.length - 1]
        assert sum(plan == other for other in plans) == 1
    assert len({*map(repr, plans)}) == len(plans)


def test_a_run_may_go_on_with_any_other_future():
    old = Plan(SIZES, MIX, seed=1)
    mix = MIX.then(20, {"math": 1, "web": 1})
    new = Plan(SIZES | {"math": 50}, mix, 60, seed=1, epochs=2)
    new.check_resumes(old, 20)
    assert list(new)[:20] == list(old)[:20]
    with pytest.raises(ValueError, match="turn 20"):
        new.check_resumes(old, 30)


@pytest.mark.parametrize(
    ("new", "message"),
    [
        (Plan(SIZES, MIX, seed=2), "seed"),
        (Plan(SIZES, MIX, seed=1, block=2), "block"),
        (Plan(SIZES | {"web": 101}, MIX, seed=1), "web"),
        (Plan(SIZES, Mix({"code": 1, "web": 3}), seed=1), "reordered"),
        (Plan(SIZES, Mix({"web": 4, "code": 1}), seed=1), "turn 0"),
    ],
)
def test_a_resume_that_could_repeat_or_skip_is_refused(new, message):
    with pytest.raises(ValueError, match=message):
        new.check_resumes(Plan(SIZES, MIX, seed=1), 20)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Plan(SIZES, MIX, 100), ValueError, "'code' runs out after 42"),
        (lambda: Plan(SIZES, MIX, 111, drain=True), ValueError, "110"),
        (lambda: Plan(SIZES, MIX, 9, True, epochs=2), ValueError, "excludes epochs"),
        (lambda: Plan(SIZES, MIX, 9, True, drain=True), ValueError, "excludes epochs and drain"),
        (lambda: Plan(SIZES, MIX, block=4), ValueError, "seed"),
        (lambda: Plan(SIZES, MIX, seed=1, block=0), ValueError, "block is 0"),
        (lambda: Plan(SIZES, MIX, epochs=-1), ValueError, "negative"),
        (lambda: Plan(SIZES, MIX, epochs=math.nan), ValueError, "epochs"),
        (lambda: Plan(SIZES, MIX, epochs={"wbe": 2}), ValueError, "wbe"),
        (lambda: Plan(SIZES, MIX, epochs=[1, 2, 3]), ValueError, "3"),
        (lambda: Plan(SIZES, MIX, drain="no"), TypeError, "True or False"),
        (lambda: Plan({"web": 1}, MIX), ValueError, "code"),
        (lambda: Plan([1], MIX), ValueError, "2 sources"),
        (lambda: Plan(SIZES, [3, 1]), TypeError, "rondel.Mix"),
        (lambda: Plan(SIZES, MIX)[42], IndexError, "turn 42"),
        (lambda: Plan(SIZES, MIX).take(0, 43), ValueError, "42"),
        (lambda: Plan(SIZES, MIX).counts(43), ValueError, "42"),
        (lambda: Plan(SIZES, MIX).turns_of("math", 0), ValueError, "math"),
        (lambda: Plan(SIZES, MIX).turns_of("code", 10), ValueError, "10"),
        (lambda: Plan.from_json(MIX.to_json()), ValueError, "cannot load a plan"),
        (lambda: MIX.ramp(9, 3, [1, 1]), ValueError, "9"),
        (lambda: MIX.ramp(3, 9, [1, 1], steps=0), ValueError, "step"),
    ],
)
def test_errors_name_the_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()
