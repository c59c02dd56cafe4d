"""For the tests: ranks as real processes, set up as torchrun would, but importing only once."""

import multiprocessing
import os
import socket
import sys
from concurrent.futures import ProcessPoolExecutor, as_completed

os.environ.update(
    HF_HUB_OFFLINE="1",
    GLOO_SOCKET_IFNAME="lo" if sys.platform == "linux" else "lo0",
    OMP_NUM_THREADS="1",
)
CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(["lightning", "torch._dynamo", "transformers.trainer"])


def on_rank(place, work, *arguments):
    os.environ.update({name: str(value) for name, value in place.items()})
    multiprocessing.set_start_method("fork", force=True)
    return work(*arguments)


def run(ranks, work, *arguments):
    """What `work` returns on each rank. The first failure is raised, and ends the others."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        place = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": free.getsockname()[1]}
    place |= {"WORLD_SIZE": ranks, "LOCAL_WORLD_SIZE": ranks, "TORCHELASTIC_RUN_ID": "test"}
    places = [place | {"RANK": rank, "LOCAL_RANK": rank, "GROUP_RANK": 0} for rank in range(ranks)]
    with ProcessPoolExecutor(ranks, CONTEXT) as pool:
        results = [pool.submit(on_rank, place, work, *arguments) for place in places]
        try:
            for result in as_completed(results, timeout=300):
                result.result()
        except BaseException:
            for process in multiprocessing.active_children():
                process.kill()
            raise
    return [result.result() for result in results]
