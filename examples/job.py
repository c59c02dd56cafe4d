"""What the `train_*.py` examples take as your own code: the data, a model and a command line.

Each of them trains under torchrun, and resumes with any other settings:

    torchrun --nproc-per-node 2 examples/train_lightning.py run --stop 10
    torchrun --nproc-per-node 3 examples/train_lightning.py run --batch 2 --then 80 web=1 math=2
"""

import argparse
import json
import os
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.optim.optimizer import register_optimizer_step_post_hook

import rondel

SIZES = {"web": 300, "code": 30, "math": 200}


def options(words: list[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the data, checkpoints and a log of steps")
    parser.add_argument("--stop", type=int, help="save and stop after so many batches")
    parser.add_argument("--length", type=int, default=248, help="the plan's turns")
    parser.add_argument("--seed", type=int, default=7, help="for the plan's shuffle")
    parser.add_argument(
        "--then", nargs="+", action="append", default=[], metavar=("TURN", "NAME=WEIGHT")
    )
    parser.add_argument("--skip", nargs=2, type=int, action="append", default=[], metavar="TURN")
    parser.add_argument("--batch", type=int, default=4, help="samples in a rank's batch")
    parser.add_argument("--accumulate", type=int, default=1, help="batches in a step")
    parser.add_argument("--workers", type=int, default=2, help="for each rank's loader")
    parser.add_argument("--tensor", type=int, default=1, help="ranks that read the same turns")
    parsed = parser.parse_args(words)
    parsed.folder.mkdir(exist_ok=True)
    return parsed


def data(options: argparse.Namespace) -> rondel.MixedDataset:
    """A run that ends by annealing on code and math."""
    mix = rondel.Mix({"web": 3, "code": 1, "math": 0}).then(200, {"code": 1, "math": 1})
    for turn, *pairs in options.then:
        weights = {name: float(weight) for name, weight in (pair.split("=") for pair in pairs)}
        mix = mix.then(int(turn), weights, keep_later=True)

    datasets = {}
    for source, (name, size) in enumerate(SIZES.items()):
        # In place of real tokens, each window of two says which source and item it is.
        path = options.folder / f"{name}-{os.environ.get('RANK', 0)}.npy"
        np.save(path, np.array([(source, item) for item in range(size)], np.uint16))
        datasets[name] = rondel.Tokens(path, np.uint16, length=2)
    settings = {"repeat": True, "seed": options.seed, "skip": options.skip}
    return rondel.MixedDataset(datasets, mix, options.length, **settings)


def set_rate(optimizer: torch.optim.Optimizer, turn: int) -> None:
    """A rate that follows the turn is the same for any batch size and number of ranks."""
    for group in optimizer.param_groups:
        group["lr"] = 1 / (100 + turn)


class Model(torch.nn.Module):
    """Learns to tell a source from an item, and logs the batches that go into each step."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.linear = torch.nn.Linear(1, 1)
        self.log = folder / f"steps-{os.environ.get('RANK', 0)}.jsonl"
        self.batches: list[Any] = []
        # This is saved with the weights, so it tells which steps a resumed model has had.
        self.register_buffer("steps", torch.zeros((), dtype=torch.int64))
        register_optimizer_step_post_hook(self.log_step)

    def forward(self, tokens: torch.Tensor) -> dict[str, torch.Tensor]:
        self.batches.append(tokens.tolist())
        sources, items = tokens.float().split(1, dim=1)
        return {"loss": (self.linear(items / 300) - sources).square().mean()}

    def log_step(self, optimizer: torch.optim.Optimizer, *_: Any) -> None:
        step = {"step": int(self.steps), "rate": optimizer.param_groups[0]["lr"]}
        with self.log.open("a") as log:
            print(json.dumps(step | {"batches": self.batches}), file=log)
        self.steps += 1
        self.batches = []
