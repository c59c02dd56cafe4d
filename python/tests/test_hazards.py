"""What must end in an exception, not a crash or a hang. Each runs in a process of its own."""

import subprocess
import sys

import pytest


def run(script):
    command = [sys.executable, "-c", script]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and RLIMIT_AS")
@pytest.mark.parametrize(
    ("data", "call"),
    [
        ("bytes(range(250)) * 200_000", "bwt.encode(data)"),
        ("numpy.random.default_rng(1).bytes(50_000_000)", "bwt.decode(data, 1)"),
        ("[''] * 10_000_000", "bwt.encode_strings(data)"),
        ("[1] * 2_000_000", "Mix(data)"),
        ("Mix([1] * 2_000_000)", "data.then(5, [2] * 2_000_000)"),
        ("Mix([1] * 2_000_000)", "data.to_json()"),
        ("Mix([1] * 2_000_000).to_json()", "Mix.from_json(data)"),
        ("[1] * 5_000_000", "Schedule.from_periods(data)"),
        ("Schedule.from_weights(range(1, 3_000_000))", "data.last_turns(10**18)"),
        ("range(50_000_000)", "Queue(data, 5)"),
    ],
)
def test_a_lack_of_memory_is_an_exception(data, call):
    done = run(f"""
import numpy, resource
from rondel import *
data = {data}
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 100_000_000, -1))
{call}
""")
    assert (done.returncode, "\nMemoryError" in done.stderr) == (1, True), done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs an interval timer")
def test_endless_iteration_can_be_interrupted():
    done = run("""
import signal, rondel
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.05)
max(rondel.Mix([1, 2]))
""")
    assert "KeyboardInterrupt" in done.stderr


def test_another_thread_may_write_to_the_input():
    done = run("""
import contextlib, threading, numpy, rondel
rng = numpy.random.default_rng(1)
texts = rng.integers(0, [[4], [256]], (2, 300_000), numpy.uint8)
data, writing = texts[0].copy(), True
def write():
    while writing:
        data[:], data[:] = texts
writer = threading.Thread(target=write)
writer.start()
for _ in range(20):
    rondel.bwt.encode(data)
    with contextlib.suppress(ValueError):
        rondel.bwt.decode(data, 5)
writing = False
""")
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_decoding_holds_only_the_result_and_the_links():
    """The process's own peak, unlike `tracemalloc`, also sees what Rust allocates."""
    done = run("""
import numpy, rondel
def resident(key):
    return next(int(line.split()[1]) for line in open("/proc/self/status") if key in line) * 1024
column, index = rondel.bwt.encode(numpy.random.default_rng(1).integers(0, 256, 20_000_000, "u1"))
open("/proc/self/clear_refs", "w").write("5")
before = resident("VmRSS")
rondel.bwt.decode(column, index, threads=1)
print((resident("VmHWM") - before) / len(column))
""")
    assert 4.5 < float(done.stdout) < 5.7
