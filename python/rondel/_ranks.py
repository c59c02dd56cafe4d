"""Which share of each step a process reads: its data-parallel rank, of how many."""

# mypy: disable-error-code="import-not-found"

import math
import sys
from collections.abc import Iterable
from typing import Any, NamedTuple

# The names that PyTorch's tutorials, torchtitan, Accelerate, Lightning and transformers give a
# mesh's dimensions. Ranks read different turns along the first kind, and the same along the second.
_DATA = {
    "dp",
    "dp_replicate",
    "dp_shard",
    "ddp",
    "data",
    "data_parallel",
    "batch",
    "fsdp",
    "replicate",
    "shard",
}
_MODEL = {"tp", "cp", "pp", "mp", "model", "tensor", "context", "pipeline"}

_WAY_OUT = "pass the data-parallel process group as group, such as mesh['dp'].get_group()"


class Share(NamedTuple):
    rank: int
    world_size: int


def find(rank: int | None, world_size: int | None, group: Any, parameters: Iterable[Any]) -> Share:
    """What is not given comes from the `group`, or else from all the processes."""
    if group is not None and (rank, world_size) != (None, None):
        raise ValueError("group gives the rank and the world size; expected it or them")
    if rank is not None and world_size is not None:
        return Share(rank, world_size)
    share = of_world(parameters) if group is None else of_group(group)
    return Share(
        share.rank if rank is None else rank, share.world_size if world_size is None else world_size
    )


def of_group(group: Any) -> Share:
    """The share in a process group of data-parallel ranks, or in a `DeviceMesh`."""
    if not hasattr(group, "mesh_dim_names"):
        if not (hasattr(group, "rank") and hasattr(group, "size")):
            raise TypeError(
                f"group has the type {type(group).__name__};"
                " expected a DeviceMesh, or a process group that this rank is in"
            )
        return Share(group.rank(), group.size())

    share, root = of_mesh(group), _root(group)
    names = {*(group.mesh_dim_names or ()), *(root.mesh_dim_names or ())}
    # torchtitan's is data and context parallelism together, which only another mesh tells apart.
    if "fsdp" in _dimensions(group) and _mesh_groups().keys() - names:
        raise ValueError(f"the dimension 'fsdp' may include context parallelism; {_WAY_OUT}")
    if (
        None not in map(_is_data, _dimensions(root))
        and of_mesh(root).world_size != share.world_size
    ):
        raise ValueError(
            f"group has {share.world_size} data-parallel ranks, but the mesh that it was cut from"
            f" has {of_mesh(root).world_size}; pass the whole mesh"
        )
    return share


def of_mesh(mesh: Any) -> Share:
    """The share by the names of a mesh's dimensions."""
    rank, world_size = 0, 1
    for name, dimension in _dimensions(mesh).items():
        # One that was picked out by its name is the user's answer.
        is_chosen = mesh.ndim == 1 and isinstance(name, str) and _root(mesh).ndim > 1
        is_data = _is_data(name)
        if is_data is None and not (is_chosen and _MODEL.isdisjoint(str(name).split("_"))):
            raise ValueError(
                f"cannot tell whether the mesh's dimension {name!r} is data-parallel; {_WAY_OUT}"
            )
        if is_data is not False:
            size = mesh.size(dimension)
            rank, world_size = rank * size + mesh.get_local_rank(dimension), world_size * size
    return Share(rank, world_size)


def of_world(parameters: Iterable[Any] = ()) -> Share:
    """The share if every process is a data-parallel rank. Refuses at any sign that it is not so."""
    import torch.distributed as dist

    if not (dist.is_available() and dist.is_initialized() and dist.get_world_size() > 1):
        return Share(0, 1)
    if sign := _model_parallelism(dist, parameters):
        raise ValueError(
            f"{sign}, so some ranks may have to read the same turns; pass the device mesh or the"
            " data-parallel process group as group, or group=torch.distributed.group.WORLD"
        )
    return Share(dist.get_rank(), dist.get_world_size())


def check_world(world_size: int, parameters: Iterable[Any] = ()) -> None:
    """Asks again when a pass starts, since groups may have been made in the meantime."""
    if of_world(parameters).world_size > world_size:
        raise ValueError(
            "the loader or its sampler was made before init_process_group, so every rank would"
            " read the same turns; make it afterwards"
        )


def _model_parallelism(dist: Any, parameters: Iterable[Any]) -> str | None:
    everyone = dist.get_world_size()
    megatron = sys.modules.get("megatron.core.parallel_state")
    if megatron and megatron.model_parallel_is_initialized():
        is_split = megatron.get_data_parallel_world_size() < everyone
        return "Megatron has tensor, context or pipeline parallelism" if is_split else None

    meshes = {_root(it.device_mesh) for it in parameters if hasattr(it, "device_mesh")}
    for name in (name for mesh in meshes for name in _dimensions(mesh)):
        if not _is_data(name):
            return f"the parameters are spread over a mesh with the dimension {name!r}"

    # A dimension that spans every rank has no group of its own, so names must account for them all.
    groups = _mesh_groups()
    own = {name for mesh in meshes if mesh.size() == everyone for name in mesh.mesh_dim_names}
    if own and own >= groups.keys():
        return None
    sizes = [size for name, size in groups.items() if _is_data(name) and name != "fsdp"]
    others = sorted(name for name, size in groups.items() if size > 1 and not _is_data(name))
    if others:
        return f"a device mesh has the dimension {others[0]!r}"
    is_settled = dist.get_pg_count() <= 1 or math.prod(sizes) == everyone
    return None if is_settled else "there are several process groups"


def _is_data(name: str | int) -> bool | None:
    """`None` if a dimension's name does not say."""
    return (
        True if name in _DATA else False if str(name).removesuffix("_parallel") in _MODEL else None
    )


def _dimensions(mesh: Any) -> dict[str | int, int]:
    """The index of each that has more than one rank, by its name if it has one."""
    names = mesh.mesh_dim_names or range(mesh.ndim)
    return {name: at for at, name in enumerate(names) if mesh.size(at) > 1}


def _root(mesh: Any) -> Any:
    """The mesh that this one was cut from."""
    return getattr(mesh, "_root_mesh", None) or mesh


def _mesh_groups() -> dict[str, int]:
    """The size of each dimension for which a mesh has made this rank a process group."""
    from torch.distributed.distributed_c10d import _world

    named = ((group.group_desc, group.size()) for group in _world.pg_map)
    return {
        name[5:]: size
        for name, size in named
        if name.startswith("mesh_") and name != "mesh_default"
    }
