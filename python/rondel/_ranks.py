"""Which share of each step a process reads: its data-parallel rank, of how many."""

# mypy: disable-error-code="import-not-found"

import gc
import sys
from typing import Any, NamedTuple

# The names that PyTorch's tutorials, Accelerate, Lightning and transformers give a mesh's
# dimensions. Ranks read different turns along the first kind, and the same along the second.
_DATA = {"dp", "dp_replicate", "dp_shard", "data", "data_parallel", "fsdp", "replicate", "shard"}
_MODEL = {"tp", "cp", "pp", "tensor_parallel", "context_parallel", "pipeline_parallel"}


class Share(NamedTuple):
    rank: int
    world_size: int


def of_group(group: Any) -> Share:
    """The share in a process group of data-parallel ranks, or in a `DeviceMesh`."""
    if not hasattr(group, "mesh_dim_names"):
        if not (hasattr(group, "rank") and hasattr(group, "size")):
            raise TypeError(
                f"group has the type {type(group).__name__};"
                " expected a DeviceMesh, or a process group that this rank is in"
            )
        return Share(group.rank(), group.size())

    names = group.mesh_dim_names or [None] * group.ndim
    rank, world_size = 0, 1
    for dimension, name in enumerate(names):
        size = group.size(dimension)
        if name in _MODEL or size == 1:
            continue
        if name not in _DATA and group.ndim > 1:
            raise ValueError(
                f"cannot tell whether the mesh's dimension {name or dimension!r} is data-parallel;"
                " pass only the data-parallel one as group, such as mesh['dp']"
            )
        rank, world_size = rank * size + group.get_local_rank(dimension), world_size * size
    return Share(rank, world_size)


def of_world() -> Share:
    """The share if every process is a data-parallel rank. Refuses if that is visibly not so."""
    import torch.distributed as dist

    if not (dist.is_available() and dist.is_initialized() and dist.get_world_size() > 1):
        return Share(0, 1)
    if sign := _model_parallelism(dist.get_world_size()):
        raise ValueError(
            f"{sign}, so some ranks must read the same turns;"
            " pass the device mesh or the data-parallel process group as group"
        )
    return Share(dist.get_rank(), dist.get_world_size())


def _model_parallelism(world_size: int) -> str | None:
    megatron = sys.modules.get("megatron.core.parallel_state")
    if (
        megatron
        and megatron.model_parallel_is_initialized()
        and megatron.get_data_parallel_world_size() < world_size
    ):
        return "Megatron has tensor, context or pipeline parallelism"

    from torch.distributed.device_mesh import DeviceMesh

    # PyTorch keeps no list of meshes, and one that spans the world has no group of its own.
    for mesh in (it for it in gc.get_objects() if type(it) is DeviceMesh):
        for dimension, name in enumerate(mesh.mesh_dim_names or ()):
            if name in _MODEL and mesh.size(dimension) > 1:
                return f"a device mesh has the model-parallel dimension {name!r}"
    return None
