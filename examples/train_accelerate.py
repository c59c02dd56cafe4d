"""Accelerate, which saves whatever is registered with it. `job.py` says how to run it."""

from itertools import islice

import job
import torch
from accelerate import Accelerator
from torchdata.stateful_dataloader import StatefulDataLoader

import rondel.torch


def main() -> None:
    options, accelerator = job.options(), Accelerator(cpu=True)
    data, model = job.data(options), job.Model(options.folder)
    model, optimizer = accelerator.prepare(model, torch.optim.SGD(model.parameters(), lr=0.01))
    checkpoint = options.folder / "checkpoint"

    # The loader is not prepared: that would share out each rank's turns among the ranks again.
    sampler = rondel.torch.Sampler(data, job.BATCH)
    loader = StatefulDataLoader(data, job.BATCH, sampler=sampler, num_workers=2)
    accelerator.register_for_checkpointing(loader)
    if checkpoint.exists():
        accelerator.load_state(checkpoint)

    for tokens in islice(loader, options.stop):
        optimizer.zero_grad()
        accelerator.backward(model(tokens.to(accelerator.device))["loss"])
        optimizer.step()

    accelerator.save_state(checkpoint)
    accelerator.end_training()


if __name__ == "__main__":
    main()
