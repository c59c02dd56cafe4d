"""A plain PyTorch loop. `job.py` says how to run it."""

from itertools import islice

import job
import torch
import torch.distributed as dist
from torch.distributed.device_mesh import init_device_mesh
from torch.nn.parallel import DistributedDataParallel

import rondel.torch


def main() -> None:
    options = job.options()
    dist.init_process_group("gloo")
    shape = (dist.get_world_size() // options.tensor, options.tensor)
    mesh = init_device_mesh("cpu", shape, mesh_dim_names=("dp", "tp"))
    data, model = job.data(options), job.Model(options.folder)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    checkpoint = options.folder / "checkpoint.pt"

    settings = {"group": mesh, "model": model, "num_workers": options.workers}
    loader = rondel.torch.Loader(data, options.batch, optimizer=optimizer, **settings)
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        model.load_state_dict(saved["model"])
        loader.load_state_dict(saved["loader"])

    parallel = DistributedDataParallel(model, process_group=mesh.get_group("dp"))
    for count, tokens in enumerate(islice(loader, options.stop), 1):
        parallel(tokens)["loss"].backward()
        if count % options.accumulate == 0 or not loader.left:
            job.set_rate(optimizer, loader.turn)
            optimizer.step()
            optimizer.zero_grad()

    # The loader's state is the same on every rank, so one checkpoint serves any number of them.
    dist.barrier()
    if dist.get_rank() == 0:
        torch.save({"model": model.state_dict(), "loader": loader.state_dict()}, checkpoint)
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
