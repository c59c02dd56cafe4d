"""Checks that all the ranks of a job have the same data.

It goes through the job's key-value store, and not through a collective, which would hang wherever
only some ranks make a loader.
"""

# mypy: disable-error-code="import-not-found"

import hashlib
import json
import os
import time
from collections import defaultdict
from typing import Any

from rondel._place import Place

# How long a rank waits to hear of the others. One that comes later still compares its own data.
_PATIENCE_SECONDS = 10

# For each set of sources' names, the digests that this process has put forward, in order.
_put_forward: defaultdict[str, list[str]] = defaultdict(list)


class Agreement:
    """Making one puts this rank's data forward. `check` then hears from the others."""

    def __init__(self, place: Place) -> None:
        self._ranks, self._key = place.shard.world_size, None
        store = _store(self._ranks)
        if store is None:
            return
        state = place.state(0)
        mine = _digest([state[key] for key in ("plan", "skip", "digests", "samples")])
        # A job may have several loaders, as for stages. Ranks meet at the nth with the same names.
        kind = _digest(
            [place.data.plan.names, self._ranks, os.environ.get("TORCHELASTIC_RESTART_COUNT")]
        )
        if mine not in _put_forward[kind]:
            _put_forward[kind].append(mine)
        self._key = f"rondel/{kind}/{_put_forward[kind].index(mine)}"
        if store.compare_set(self._key, "", mine).decode() != mine:
            store.add(f"{self._key}/differ", 1)
        store.add(f"{self._key}/ranks", 1)

    def check(self) -> None:
        store, deadline = self._key and _store(self._ranks), time.monotonic() + _PATIENCE_SECONDS
        if not store:
            return
        while store.add(f"{self._key}/ranks", 0) < self._ranks and time.monotonic() < deadline:
            time.sleep(0.05)
        if store.add(f"{self._key}/differ", 0):
            raise ValueError(
                "the ranks have different data: their plans or tokens differ, or the order of their"
                " files does; give every rank the same files, sorted, and the same seed"
            )
        self._key = None


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


def _store(ranks: int) -> Any:
    import torch.distributed as dist

    is_shared = dist.is_available() and dist.is_initialized() and 1 < ranks <= dist.get_world_size()
    return (
        dist.distributed_c10d._get_default_store()
        if is_shared and dist.get_backend() != "fake"
        else None
    )
