"""Runs each example against its real framework. `scripts/test-integration` installs them."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import rondel

HERE = Path(__file__).parent
LOCAL = {"HF_HUB_OFFLINE": "1", "GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0"}


def run(*words):
    command = [sys.executable, *map(str, words)]
    options = {"env": os.environ | LOCAL, "timeout": 300, "text": True}
    return subprocess.check_output(command, **options).splitlines()


def torchrun(ranks, *words):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    place = ["--master-addr", "127.0.0.1", "--master-port", port, "--nproc-per-node", ranks]
    run("-m", "torch.distributed.run", *place, HERE / "train_torch.py", *words)


def test_torch_resumes_on_other_ranks_with_new_weights(tmp_path):
    torchrun(2, tmp_path, "--steps", 10)
    torchrun(3, tmp_path, "--steps", 10, "--weights", "web=1", "math=2")
    logs = [log.read_text().splitlines() for log in tmp_path.glob("samples-*")]
    assert [len(log) for log in logs] == [10] * 5
    seen = [tuple(sample) for log in logs for line in log for sample in json.loads(line)]

    # 80 turns at 3:1:0, then 120 at 1:0:2. Each source must have given just its first items.
    sources = [[(source, number) for number in range(1000)] for source in range(3)]
    expected = []
    for source, count in enumerate([60 + 40, 20, 80]):
        alone = rondel.Mix([source == other for other in range(3)])
        expected += rondel.MixedDataset(sources, alone, length=count, seed=7)
    assert sorted(seen) == sorted(expected)
    assert len(set(seen)) == 200


def test_grain_resumes_its_iterator():
    assert run(HERE / "mix_grain.py") == ["WEB-0 WEB-1 CODE-0 WEB-2", "WEB-3 WEB-4 CODE-1 WEB-5"]


def test_datasets_give_the_same_turns_both_ways():
    assert run(HERE / "mix_datasets.py") == ["web-300 web-301 code-100 web-302"] * 2
