"""Runs each example against its real framework. `scripts/test-integration` installs them."""

import json
import os
import shutil
import socket
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
import torch
from torch.utils.data import DataLoader, IterableDataset
from transformers import Trainer, TrainingArguments

import rondel
import rondel.torch
import rondel.transformers

HERE = Path(__file__).parent
LOCAL = {"HF_HUB_OFFLINE": "1", "GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0"}


def run(*words):
    command = [sys.executable, *map(str, words)]
    options = {"env": os.environ | LOCAL, "timeout": 300, "text": True}
    return subprocess.check_output(command, **options).splitlines()


def train(framework, ranks, folder, *words):
    """The batches that each rank was trained on."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    place = ["--master-addr", "127.0.0.1", "--master-port", port, "--nproc-per-node", ranks]
    run("-m", "torch.distributed.run", *place, HERE / f"train_{framework}.py", folder, *words)
    logs = [folder / f"samples-{rank}.jsonl" for rank in range(ranks)]
    batches = [[*map(json.loads, log.read_text().splitlines())] for log in logs]
    for log in logs:
        log.unlink()
    return batches


def planned(ranks, start, stop):
    mix = rondel.Mix([3, 1, 0]).then(80, [1, 0, 2]).then(200, [0, 1, 1])
    plan = rondel.Plan([300, 30, 200], mix, 248, repeat=True, seed=7)
    shards = [list(rondel.ShardSampler(stop, 4, rank, ranks, start)) for rank in range(ranks)]
    assert sorted(turn for shard in shards for turn in shard) == list(range(start, stop))
    read = [[list(plan[turn][::2]) for turn in shard] for shard in shards]
    return [[own[first : first + 4] for first in range(0, len(own), 4)] for own in read]


@pytest.mark.parametrize("framework", ["torch", "lightning", "accelerate", "trainer"])
def test_a_job_resumes_on_fewer_and_more_ranks_with_new_weights(framework, tmp_path):
    assert train(framework, 2, tmp_path / "first", "--stop", 10) == planned(2, 0, 80)
    for ranks, accumulate in [(1, 2), (3, 1)]:
        folder = shutil.copytree(tmp_path / "first", tmp_path / str(ranks))
        words = ["--accumulate", accumulate, "--then", 80, "web=1", "math=2"]
        assert train(framework, ranks, folder, *words) == planned(ranks, 80, 248)


def numbered(size=100, **options):
    return rondel.MixedDataset([range(size)], rondel.Mix([1]), **options)


def test_a_sampler_resumes_again_and_again_with_any_batch_size():
    state, seen = None, []
    for batch, batches in [(4, 3), (5, 2), (1, 0), (2, 39)]:
        sampler = rondel.torch.Sampler(numbered(), batch)
        if state:
            sampler.load_state_dict(state)
        seen += list(sampler)[: batch * batches]
        state = json.loads(json.dumps(sampler.state_dict(batches)))
    assert seen == list(range(100))
    assert list(sampler) == list(range(100))


def test_a_sampler_refuses_the_state_of_another_run():
    state = rondel.torch.Sampler(numbered(seed=1), 4).state_dict(batches=3)
    with pytest.raises(ValueError, match="101"):
        rondel.torch.Sampler(numbered(101, seed=1), 4).load_state_dict(state)


def test_a_length_that_was_read_too_early_is_reported():
    state = rondel.torch.Sampler(numbered(), 2).state_dict(batches=10)
    sampler = rondel.torch.Sampler(numbered(), 10)
    assert len(sampler) == 100
    with pytest.warns(UserWarning, match="from 10 to 18 batches"):
        sampler.load_state_dict(state)


def test_a_trainer_finds_its_last_checkpoint_and_never_passes_the_plan(tmp_path):
    seen = []

    class Model(torch.nn.Linear):
        def forward(self, items):
            seen.extend(items.tolist())
            return {"loss": self.weight.sum()}

    class Ordered(rondel.transformers.InOrder, Trainer):
        pass

    def trainer(batch, steps):
        options = {"per_device_train_batch_size": batch, "max_steps": steps, "use_cpu": True}
        arguments = TrainingArguments(tmp_path, **options)
        return Ordered(Model(1, 1), arguments, lambda it: {"items": torch.tensor(it)}, numbered())

    trainer(4, 5).train()
    with pytest.raises(ValueError, match="ends at step 13"):
        trainer(10, 14).train(resume_from_checkpoint=True)
    trainer(10, 13).train(resume_from_checkpoint=True)
    assert seen == list(range(100))


def test_a_loader_that_shuffles_phases_together_warns():
    data = rondel.MixedDataset([range(100)] * 2, rondel.Mix([1, 0]).then(90, [0, 1]), 100)
    with pytest.warns(UserWarning, match="shuffled order"):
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


def test_streams_resume_from_the_turn():
    assert run(HERE / "mix_streams.py") == [
        "web-0 web-1 code-0 web-2 web-3 web-4 code-1 web-5",
        "web-6 code-2 web-7 code-3 web-8",
    ]


def test_grain_resumes_its_iterator():
    assert run(HERE / "mix_grain.py") == ["WEB-0 WEB-1 CODE-0 WEB-2", "WEB-3 WEB-4 CODE-1 WEB-5"]


def test_datasets_give_the_same_turns_both_ways():
    assert run(HERE / "mix_datasets.py") == ["web-300 web-301 code-100 web-302"] * 2
