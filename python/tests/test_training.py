import random
from contextlib import nullcontext

import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st

from rondel import Mix, MixedDataset, ShardSampler


def labelled(**sizes):
    return {name: [(name, item) for item in range(size)] for name, size in sizes.items()}


def test_a_data_set_ends_just_before_a_source_runs_out():
    data = MixedDataset({"code": "XY", "web": "abcdefghij"}, Mix({"web": 3, "code": 1}))
    assert ("".join(data), len(data), data[-1]) == ("abXcdeYfgh", 10, "h")
    assert "".join(MixedDataset(["abc", ""], Mix([1, 0]), length=2)) == "ab"
    assert "".join(MixedDataset(["abc", "X"], Mix([1, 1]), 9, repeat=True)) == "aXbXcXaXb"


@given(st.integers(1, 2**62), st.integers(0, 2**62), st.integers(0, 2**64 - 1))
def test_the_shuffle_is_the_specified_one(size, turn, seed):
    mix = Mix([2, 1])
    data = MixedDataset([range(size)] * 2, mix, length=2**63 - 1, repeat=True, seed=seed)
    source, position = mix[turn]
    assert data[turn] == reference.shuffled(position, size, seed, source)


def test_each_epoch_visits_every_item_in_an_order_of_its_own():
    data = list(MixedDataset([range(50)] * 2, Mix([1, 1]), length=200, repeat=True, seed=0))
    epochs = [data[source::2][first : first + 50] for source in (0, 1) for first in (0, 50)]
    assert all(sorted(epoch) == list(range(50)) for epoch in epochs)
    assert len({tuple(epoch) for epoch in epochs}) == 4


class Batched(list):
    def __init__(self, items):
        super().__init__(items)
        self.reads = []

    def __getitems__(self, items):
        self.reads.append(items)
        return [self[item] for item in items]


def test_a_batch_reads_each_source_once():
    web = Batched("abcdefghi")
    data = MixedDataset([web, "XYZ"], Mix([3, 1]))
    assert "".join(data.__getitems__([5, 2, 0, 6, 0])) == "eXaYa"
    assert web.reads == [[4, 0, 0]]


def test_a_batch_goes_through_the_lookup_of_a_subclass():
    class Loud(MixedDataset):
        def __getitem__(self, turn):
            return super().__getitem__(turn).upper()

    assert Loud(["abc"], Mix([1])).__getitems__([0, 2]) == ["A", "C"]


@pytest.mark.parametrize("batch", [1, 4])
@pytest.mark.parametrize("anneal", [False, True])
@pytest.mark.parametrize("shuffle", [False, True])
def test_shuffling_the_phases_together_is_refused(batch, anneal, shuffle):
    mix = Mix([1, 1]).then(300, [0, 1]) if anneal else Mix([1, 1])
    data = MixedDataset([range(400)] * 2, mix, 400)
    turns = list(ShardSampler(len(data), batch, 1, 2))
    if shuffle:
        random.Random(0).shuffle(turns)
    with pytest.raises(ValueError, match="shuffled order") if anneal and shuffle else nullcontext():
        for first in [0] * 9 + [*range(0, len(turns), batch)] * 5:
            data.__getitems__(turns[first : first + batch])


def test_a_last_batch_that_is_padded_is_no_shuffle():
    data = MixedDataset([range(400)] * 2, Mix([1, 1]).then(5, [0, 1]), 10)
    assert [len(data.__getitems__(turns)) for turns in ([2, 5], [8, 1])] == [2, 2]


def test_a_phase_that_is_never_reached_needs_a_length():
    for mix in (Mix([1, 1]).then(30, [0, 1]), Mix([1, 1]).ramp(10, 30, [1, 2], 5)):
        with pytest.raises(ValueError, match=r"the plan ends after .* pass length=\d+"):
            MixedDataset([range(10)] * 2, mix)
        assert len(MixedDataset([range(10)] * 2, mix, 18)) == 18


@given(
    st.lists(st.tuples(st.integers(0, 50), st.integers(1, 9))),
    st.integers(0, 60),
    st.integers(1, 3),
)
def test_ranks_step_over_skipped_turns(skips, start, batch):
    skip = [(first, first + count) for first, count in skips]
    kept = [turn for turn in range(start, 60) if not any(a <= turn < b for a, b in skip)]
    ranks = [ShardSampler(60, batch, rank, 2, start, skip) for rank in range(2)]
    for step in range(len(kept) // (2 * batch)):
        due = kept[2 * batch * step :][: 2 * batch]
        assert sorted(turn for it in ranks for turn in list(it)[batch * step :][:batch]) == due
        assert ranks[0].turn_after(step + 1) == due[-1] + 1


@given(st.integers(0, 200), st.integers(1, 5), st.integers(1, 5), st.integers(0, 50))
def test_ranks_share_out_each_step(more, batch, ranks, start):
    samplers = [ShardSampler(start + more, batch, rank, ranks, start) for rank in range(ranks)]
    turns, steps = [list(sampler) for sampler in samplers], more // (batch * ranks)
    assert {*map(len, turns), *map(len, samplers)} == {steps * batch}
    for step in range(steps):
        first, end = samplers[0].turn_after(step), samplers[0].turn_after(step + 1)
        blocks = [own[step * batch :][:batch] for own in turns]
        assert [turn for block in sorted(blocks) for turn in block] == list(range(first, end))
        rotation = reference.shuffled(0, ranks, first, 0)
        assert blocks[0][0] == first + rotation * batch


@pytest.mark.parametrize(("weights", "batch", "ranks"), [([1, 1], 1, 2), ([31, 1], 8, 4)])
def test_every_rank_sees_every_source_in_proportion(weights, batch, ranks):
    mix = Mix(weights)
    for rank in range(ranks):
        sources = [mix[turn][0] for turn in ShardSampler(100_000, batch, rank, ranks)]
        assert sum(sources) / len(sources) == pytest.approx(1 / sum(weights), rel=0.15)


def test_resuming_on_other_ranks_with_new_weights_repeats_and_skips_nothing():
    datasets, mix = labelled(web=500, code=500, math=500), Mix({"web": 3, "code": 1, "math": 0})
    seen, start = [], 0
    for ranks, steps, weights in [
        (4, 5, {"math": 2, "web": 1}),
        (3, 7, [1, 1, 1]),
        (1, 9, [1] * 3),
    ]:
        data = MixedDataset(datasets, mix)
        samplers = [ShardSampler(len(data), 4, rank, ranks, start) for rank in range(ranks)]
        seen += [data[turn] for sampler in samplers for turn in list(sampler)[: 4 * steps]]
        start = samplers[0].turn_after(steps)
        mix = Mix.from_json(mix.to_json()).then(start, weights)
    counts = zip(mix.names, mix.counts(start).tolist(), strict=True)
    assert sorted(seen) == sorted(item for name, count in counts for item in datasets[name][:count])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (
            lambda: MixedDataset(labelled(a=1, b=0), Mix({"a": 9, "b": 1})),
            ValueError,
            "'b' is empty",
        ),
        (lambda: MixedDataset(["a", ""], Mix([1]).then(9, [1, 1])), ValueError, "'1' is empty"),
        (lambda: MixedDataset(labelled(a=1), Mix({"a": 1, "b": 1})), ValueError, "source 'b'"),
        (lambda: MixedDataset(labelled(a=1, b=1), Mix({"a": 1})), ValueError, "no source 'b'"),
        (lambda: MixedDataset(["a"], Mix([1, 1])), ValueError, "2 sources but 1 data sets"),
        (lambda: MixedDataset([iter("a")], Mix([1])), TypeError, "indexable"),
        (lambda: MixedDataset(["a"], [1]), TypeError, "rondel.Mix"),
        (lambda: MixedDataset(["a"], Mix([1]), repeat=True), ValueError, "needs a length"),
        (lambda: MixedDataset(["ab", "c"], Mix([1, 1]), 4), ValueError, "'1' runs out after 3"),
        (lambda: MixedDataset(["a"], Mix([1]), 2, repeat=2), TypeError, "repeat is 2"),
        (lambda: MixedDataset(["a"], Mix([1]), 2, {"a": False}), TypeError, "True or False"),
        (lambda: MixedDataset(["a"], Mix([1]), seed=-1), ValueError, "seed is -1"),
        (lambda: MixedDataset(["a"], Mix([1]))[1], IndexError, "turn 1"),
        (lambda: ShardSampler(10, 0), ValueError, "batch_size is 0"),
        (lambda: ShardSampler(10, 1, rank=2, world_size=2), ValueError, "rank is 2"),
        (lambda: ShardSampler(10, 1, start=11), ValueError, "start is 11"),
        (lambda: ShardSampler(1e3, 1), TypeError, "length has the type float"),
        (lambda: ShardSampler(10, 3).turn_after(4), ValueError, "steps is 4"),
    ],
)
def test_errors_name_the_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()
