"""Accelerate, which saves whatever is registered with it. `job.py` says how to run it."""

from itertools import islice

import job
import torch
from accelerate import Accelerator

import rondel.torch


def main() -> None:
    options = job.options()
    accelerator = Accelerator(cpu=True, gradient_accumulation_steps=options.accumulate)
    data, model = job.data(options), job.Model(options.folder)
    model, optimizer = accelerator.prepare(model, torch.optim.SGD(model.parameters(), lr=0.01))
    checkpoint = options.folder / "checkpoint"

    # The loader is not prepared: that would share out each rank's turns among the ranks again.
    settings = {"group": accelerator.torch_device_mesh, "num_workers": options.workers}
    loader = rondel.torch.Loader(data, options.batch, optimizer=optimizer, **settings)
    accelerator.register_for_checkpointing(loader)
    if checkpoint.exists():
        accelerator.load_state(checkpoint)
        accelerator.step = 0  # the loader goes back to the last step, and so must this count

    for tokens in islice(loader, options.stop):
        with accelerator.accumulate(model):
            accelerator.backward(model(tokens.to(accelerator.device))["loss"])
            optimizer.step()
            optimizer.zero_grad()

    accelerator.wait_for_everyone()
    accelerator.save_state(checkpoint)
    accelerator.end_training()


if __name__ == "__main__":
    main()
