"""What the `train_*.py` examples take as your own code: the data, a model and a command line.

Each of them trains under torchrun, and resumes on any number of ranks with other weights:

    torchrun --nproc-per-node 2 examples/train_lightning.py run --stop 10
    torchrun --nproc-per-node 3 examples/train_lightning.py run --then 80 web=1 math=2
"""

import argparse
import json
import os
from pathlib import Path

import numpy as np
import torch

import rondel

BATCH = 4
SIZES = {"web": 300, "code": 30, "math": 200}
RANK = int(os.environ.get("RANK", 0))


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the data, checkpoints and a log of samples")
    parser.add_argument("--stop", type=int, help="stop at this step, as if interrupted")
    parser.add_argument("--then", nargs="+", metavar=("TURN", "NAME=WEIGHT"), help="new weights")
    parser.add_argument("--accumulate", type=int, default=1, help="batches in a step of Trainer")
    parsed = parser.parse_args()
    parsed.folder.mkdir(exist_ok=True)
    return parsed


def data(options: argparse.Namespace) -> rondel.MixedDataset:
    """A run of 248 turns, which ends by annealing on code and math."""
    mix = rondel.Mix({"web": 3, "code": 1, "math": 0}).then(200, {"code": 1, "math": 1})
    if options.then:
        turn, *pairs = options.then
        weights = {name: float(weight) for name, weight in (pair.split("=") for pair in pairs)}
        mix = mix.then(int(turn), weights, keep_later=True)

    datasets = {}
    for source, (name, size) in enumerate(SIZES.items()):
        # In place of real tokens, each window of two says which source and item it is.
        path = options.folder / f"{name}-{RANK}.npy"
        np.save(path, np.array([(source, item) for item in range(size)], np.uint16))
        datasets[name] = rondel.Tokens(path, np.uint16, length=2)
    return rondel.MixedDataset(datasets, mix, length=248, seed=7, epochs={"code": 4})


class Model(torch.nn.Module):
    """Learns to tell a source from an item, and logs every batch that it is trained on."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.linear, self.log = torch.nn.Linear(1, 1), folder / f"samples-{RANK}.jsonl"

    def forward(self, tokens: torch.Tensor) -> dict[str, torch.Tensor]:
        with self.log.open("a") as log:
            print(json.dumps(tokens.tolist()), file=log)
        sources, items = tokens.float().split(1, dim=1)
        return {"loss": (self.linear(items / 300) - sources).square().mean()}
