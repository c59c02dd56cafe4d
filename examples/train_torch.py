"""Trains on a mix under torchrun, and resumes on any number of ranks with new weights.

torchrun --nproc-per-node 2 examples/train_torch.py run --steps 10
torchrun --nproc-per-node 3 examples/train_torch.py run --steps 10 --weights web=1 math=2
"""

import argparse
import json
from itertools import islice
from pathlib import Path

import torch
import torch.distributed as dist
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader, TensorDataset

import rondel

BATCH = 4
SOURCES = ["web", "code", "math"]


def load(source: int) -> TensorDataset:
    """Stands in for a real data set. Each sample is its own source and number."""
    return TensorDataset(torch.full((1000,), source), torch.arange(1000))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the checkpoint and a log of the samples")
    parser.add_argument("--steps", type=int, required=True, help="stop after this many")
    parser.add_argument("--weights", nargs="+", metavar="NAME=WEIGHT", help="from now on")
    options = parser.parse_args()
    options.folder.mkdir(exist_ok=True)
    dist.init_process_group("gloo")
    rank, checkpoint = dist.get_rank(), options.folder / "checkpoint.pt"

    model = torch.nn.Linear(1, 1)
    mix, start = rondel.Mix({"web": 0.75, "code": 0.25, "math": 0}), 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        model.load_state_dict(saved["model"])
        mix, start = rondel.Mix.from_json(saved["mix"]), saved["turn"]
    if options.weights:
        pairs = (pair.split("=") for pair in options.weights)
        mix = mix.then(start, {name: float(weight) for name, weight in pairs})

    data = rondel.MixedDataset({name: load(i) for i, name in enumerate(SOURCES)}, mix, seed=7)
    sampler = rondel.ShardSampler(len(data), BATCH, rank, dist.get_world_size(), start)
    loader = DataLoader(data, batch_size=BATCH, sampler=sampler, num_workers=2)

    parallel, steps = DistributedDataParallel(model), 0
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    with (options.folder / f"samples-{start}-{rank}.jsonl").open("w") as log:
        for sources, numbers in islice(loader, options.steps):
            optimizer.zero_grad()
            (parallel(numbers[:, None] / 1000)[:, 0] - sources).square().mean().backward()
            optimizer.step()
            steps += 1
            print(json.dumps(torch.stack([sources, numbers], 1).tolist()), file=log)

    # The workers have read ahead, so the turn comes from the steps and not from the loader.
    if rank == 0:
        place = {"mix": mix.to_json(), "turn": sampler.turn_after(steps)}
        torch.save({"model": model.state_dict(), **place}, checkpoint.with_suffix(".new"))
        checkpoint.with_suffix(".new").replace(checkpoint)
    dist.barrier()
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
