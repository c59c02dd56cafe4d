from collections import deque
from fractions import Fraction
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rondel import Queue, Schedule

DELTAS = {"adams": 0, "sainte-lague": Fraction(1, 2), "dhondt": 1}


def naive(periods, rule, turns):
    due = [((m + DELTAS[rule]) * p, i, m) for i, p in enumerate(periods) for m in range(turns)]
    return [(source, position) for _, source, position in sorted(due)[:turns]]


@given(
    st.lists(st.integers(1, 6) | st.fractions(1, 3, max_denominator=4), min_size=1, max_size=6),
    st.sampled_from(list(DELTAS)),
    st.integers(1, 30),
)
def test_schedules_follow_the_rule(periods, rule, turns):
    order = naive(periods, rule, turns)
    last = {source: turn for turn, (source, _) in enumerate(order)}
    sources = range(len(periods))
    weights = [1 / Fraction(period) for period in periods]
    for schedule in Schedule.from_periods(periods, rule), Schedule.from_weights(weights, rule):
        assert [schedule[turn] for turn in range(turns)] == list(islice(schedule, turns)) == order
        assert list(zip(*schedule.take(turns // 2, turns), strict=True)) == order[turns // 2 :]
        assert schedule.counts(turns).tolist() == [sum(s == i for s, _ in order) for i in sources]
        assert schedule.last_turns(turns).tolist() == [last.get(i) for i in sources]


def test_defaults_names_and_ties():
    periods = Schedule.from_periods(np.array([3, 5, 6]))
    assert repr(periods) == "Schedule.from_periods([3, 5, 6], rule='adams')"
    seats = Schedule.from_weights({"red": 50, "blue": 50})
    assert repr(seats) == "Schedule.from_weights({'red': 1, 'blue': 1}, rule='sainte-lague')"
    assert (seats.names, seats.ties(3), seats.ties(4)) == (["red", "blue"], [0, 1], [])
    assert ("red" in seats, "green" in seats) == (True, False)
    assert Schedule.from_periods([1 / 3, 1000.0, 1001.0]).counts(3004).tolist() == [3001, 2, 1]
    assert Schedule.from_periods([1, 2**64 - 1]).counts(2**64 - 1).tolist() == [2**64 - 2, 1]


@given(st.lists(st.integers(0, 4) | st.just(2**64 - 1), max_size=30), st.integers(1, 200))
def test_queues_follow_the_rule(powers, window):
    waiting, expected = deque(enumerate(powers)), []
    while waiting:
        inspected = [waiting.popleft() for _ in range(min(window, len(waiting)))]
        expected.append(max(inspected, key=lambda item: item[1])[0])
        waiting.extend((i, max(power - 1, 0)) for i, power in inspected if i != expected[-1])
    queue = Queue(powers, window=window)
    assert queue.take(3).tolist() == expected[:3]
    assert queue.take(2**63).tolist() == expected
    assert len(queue) == len(powers)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Schedule.from_periods([]), ValueError, "no periods"),
        (lambda: Schedule.from_periods({"ann": 0}), ValueError, 'period of "ann" is 0'),
        (lambda: Schedule.from_periods([2, -1]), ValueError, "period of source 1, -1, is negative"),
        (lambda: Schedule.from_periods([1, 2**64]), ValueError, "too many digits"),
        (lambda: Schedule.from_weights([1], rule="hare"), ValueError, '"hare"; expected'),
        (lambda: Schedule.from_weights([1])[-1], IndexError, "-1"),
        (lambda: Queue([1], 0), ValueError, "window is 0"),
        (lambda: Queue([1, -2], 1), ValueError, r"powers\[1\] is -2"),
        (lambda: Queue([1.5], 1), TypeError, r"powers\[0\] has the type float"),
        (lambda: Queue([1], 1).take(-1), ValueError, "rounds is -1"),
    ],
)
def test_errors_name_the_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()
