"""A plain PyTorch loop, with torchdata's `StatefulDataLoader`. `job.py` says how to run it."""

from itertools import islice

import job
import torch
import torch.distributed as dist
from torch.nn.parallel import DistributedDataParallel
from torchdata.stateful_dataloader import StatefulDataLoader

import rondel.torch


def main() -> None:
    options = job.options()
    dist.init_process_group("gloo")
    data, model = job.data(options), job.Model(options.folder)
    checkpoint = options.folder / "checkpoint.pt"

    sampler = rondel.torch.Sampler(data, job.BATCH)
    loader = StatefulDataLoader(data, job.BATCH, sampler=sampler, num_workers=2)
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        model.load_state_dict(saved["model"])
        loader.load_state_dict(saved["loader"])

    parallel = DistributedDataParallel(model)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    for tokens in islice(loader, options.stop):
        optimizer.zero_grad()
        parallel(tokens)["loss"].backward()
        optimizer.step()

    # The sampler's state is the same on every rank, so one checkpoint serves any number of them.
    if dist.get_rank() == 0:
        torch.save({"model": model.state_dict(), "loader": loader.state_dict()}, checkpoint)
    dist.barrier()
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
