"""Accelerate, which saves whatever is registered with it. `job.py` says how to run it."""

from contextlib import nullcontext
from itertools import islice

import job
import torch
from accelerate import Accelerator

import rondel.torch


def main() -> None:
    options = job.options()
    accelerator = Accelerator(cpu=True)
    data, model = job.data(options), job.Model(options.folder)
    model, optimizer = accelerator.prepare(model, torch.optim.SGD(model.parameters(), lr=0.01))
    checkpoint = options.folder / "checkpoint"

    # The loader is not prepared: that would share out each rank's turns among the ranks again.
    settings = {"group": accelerator.torch_device_mesh, "num_workers": options.workers}
    loader = rondel.torch.Loader(data, options.batch, optimizer=optimizer, model=model, **settings)
    accelerator.register_for_checkpointing(loader)
    if checkpoint.exists():
        accelerator.load_state(checkpoint)

    for count, tokens in enumerate(islice(loader, options.stop), 1):
        is_step = count % options.accumulate == 0 or not loader.left
        with nullcontext() if is_step else accelerator.no_sync(model):
            accelerator.backward(model(tokens.to(accelerator.device))["loss"] / options.accumulate)
        if is_step:
            job.set_rate(optimizer, loader.turn)
            optimizer.step()
            optimizer.zero_grad()

    accelerator.wait_for_everyone()
    accelerator.save_state(checkpoint)
    accelerator.end_training()


if __name__ == "__main__":
    main()
