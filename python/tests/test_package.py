import multiprocessing
import pickle
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import rondel
from rondel import Mix, MixedDataset, Queue, Schedule, ShardSampler, bwt

ROOT = Path(__file__).parents[2]
MIX = Mix({"wéb": 0.1, "code": 1 / 3}).then(2**60, {"math": 1})
OBJECTS = [
    MIX,
    Schedule.from_periods({"ann": 0.5, "bob": 3}, rule="dhondt"),
    Schedule.from_weights([2**64, 3, 0]),
    Queue([3, 1, 2], 2),
    ShardSampler(100, 2, 1, 3, 7),
]


@pytest.mark.parametrize("value", OBJECTS, ids=repr)
def test_objects_are_immutable_values(value):
    copy = pickle.loads(pickle.dumps(value))
    assert (copy, hash(copy), repr(copy)) == (value, hash(value), repr(value))
    assert sum(value == other for other in OBJECTS) == 1
    with pytest.raises(AttributeError):
        value.names = []


def test_the_pickles_of_version_0_1_open():
    stored = pickle.loads((ROOT / "python/tests/samples/0.1.pickle").read_bytes())
    assert stored["values"] == OBJECTS
    for data, items, shown in stored["data"]:
        assert ("".join(data), repr(data)) == (items, shown)
        assert "".join(data.__getitems__(range(len(data.plan)))) == items


def test_no_framework_is_imported():
    script = "import rondel, sys; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "rondel._dataset" in modules
    assert not {"rondel.torch", "torch", "pandas"} & {*modules}


def work(data):
    column = bytes(1_000_000)
    return list(data), bwt.decode(column, len(column), threads=2) == column


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_workers_see_the_same_order(method):
    data = MixedDataset(["abc", "de", "f"], MIX, length=20, repeat=True, seed=1)
    expected = work(data)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(work, [data]).get(timeout=120) == expected


@pytest.mark.parametrize(
    "call",
    [
        lambda: MIX.take(0, 1_000_000),
        lambda: OBJECTS[1].take(0, 1_000_000),
        lambda: bwt.encode_strings(["ab" * 500_000]),
    ],
)
def test_long_calls_let_other_threads_run(call):
    # With no forced switches, the other thread can only run while `call` lets it.
    go, ran, interval = threading.Event(), [], sys.getswitchinterval()
    other = threading.Thread(target=lambda: ran.append(go.wait()))
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        assert any(call() and ran for _ in range(1000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_the_stubs_match_the_module(tmp_path):
    assert (Path(rondel.__file__).parent / "py.typed").exists()
    subprocess.run(
        [sys.executable, "-m", "mypy.stubtest", "rondel._native"], cwd=tmp_path, check=True
    )
