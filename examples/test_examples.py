"""Runs each `mix_*.py` against its real framework, which `scripts/test-integration` installs."""

import subprocess
import sys
from collections import Counter
from pathlib import Path

import processes
import pytest
import torch.distributed as dist
from torch.utils.data import DataLoader, IterableDataset

import rondel

HERE = Path(__file__).parent


def run(*words):
    command = [sys.executable, *map(str, words)]
    return subprocess.check_output(command, timeout=300, text=True).splitlines()


def test_a_loader_that_shuffles_phases_together_is_refused():
    data = rondel.MixedDataset([range(100)] * 2, rondel.Mix([1, 0]).then(90, [0, 1]), 100)
    with pytest.raises(ValueError, match="shuffled order"):
        list(DataLoader(data, 8, shuffle=True))


def test_a_data_set_that_can_only_be_iterated_is_refused():
    class Stream(IterableDataset):
        def __iter__(self):
            yield 0

        def __len__(self):
            return 1

    with pytest.raises(TypeError, match="can only be iterated"):
        rondel.MixedDataset([Stream()], rondel.Mix([1]))


def test_megatron_reads_whole_epochs_across_a_change_of_weights():
    samples = [[*map(int, line.split())] for line in run(HERE / "mix_megatron.py")]
    mix = rondel.Mix([3, 1]).then(40, [7, 5])
    assert [sample[0] // 1000 - 1 for sample in samples] == mix.take(0, 160)[0].tolist()
    # That is one epoch of web and three of code. Each text's last token is only ever a label.
    reads = Counter(token for sample in samples for token in sample)
    assert Counter((token // 1000, times) for token, times in reads.items()) == {
        (1, 1): 400,
        (2, 3): 80,
    }


def blend_on_a_rank(prefix):
    import mix_megatron

    dist.init_process_group("gloo")
    data = mix_megatron.blend({"0": prefix}, mix_megatron.configuration(), rondel.Mix([1]), 100)
    return [data[turn]["tokens"].tolist() for turn in range(100)]


def test_megatron_builds_an_empty_cache_once_for_several_ranks(tmp_path):
    import mix_megatron

    prefix = mix_megatron.write(tmp_path / "web", range(1000, 1401))
    first, second = processes.run(2, blend_on_a_rank, prefix)
    assert first == second
    assert len({token for sample in first for token in sample}) == 400


def test_streams_resume_from_the_turn():
    assert run(HERE / "mix_streams.py") == [
        "web-0 web-1 code-0 web-2 web-3 web-4 code-1 web-5",
        "web-6 code-2 web-7 code-3 web-8",
    ]


def test_grain_resumes_its_iterator():
    assert run(HERE / "mix_grain.py") == ["WEB-0 WEB-1 CODE-0 WEB-2", "WEB-3 WEB-4 CODE-1 WEB-5"]


def test_datasets_give_the_same_turns_both_ways():
    assert run(HERE / "mix_datasets.py") == ["web-300 web-301 code-100 web-302"] * 2
