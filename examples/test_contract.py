"""Over any series of stops and resumes, the optimiser sees the plan's turns once each, in order,
and at their own learning rates.

A seed draws a plan and a series of *legs*. Each leg runs a `train_*.py` with new settings, in real
processes, until some kind of stop. `RONDEL_SEEDS=20` draws more series than the default.
"""

import json
import os
import random
import runpy
import sys
from pathlib import Path
from unittest import mock

import job
import processes
import pytest

import rondel._ranks
import rondel.torch
from rondel._place import Place

FRAMEWORKS = ["torch", "accelerate", "lightning", "trainer"]
STOPS = ["mid-run", "mid-accumulation", "at the last step", "after the end"]

# Each of these puts one kind of fault into every rank.
FAULTS = {
    "counts batches fetched": lambda: mock.patch.object(
        rondel.torch.Loader, "state_dict", lambda it: it.place.state(it.place.handed)
    ),
    "restarts after the end": lambda: mock.patch.object(
        Place,
        "seek",
        lambda it, turn, earlier, seek=Place.seek: seek(
            it, turn if turn + 30 < len(it.data) else 0, earlier
        ),
    ),
    "counts steps for the rate": lambda: mock.patch(
        "rondel.transformers.InOrder._plan_follow_turns"
    ),
    "takes the global rank": lambda: mock.patch.object(
        rondel._ranks, "of_group", lambda mesh: rondel._ranks.Share(mesh.get_rank(), mesh.size())
    ),
    "leaves the epoch spent": lambda: mock.patch("rondel.lightning._reopen_epoch"),
}


def train(framework, words, fault):
    sys.argv[1:] = words
    if fault:
        FAULTS[fault]().start()
    runpy.run_path(Path(__file__).with_name(f"train_{framework}.py"), run_name="__main__")


class Series:
    def __init__(self, framework, seed, folder, tensor=1, fault=None):
        self.framework, self.folder, self.tensor, self.fault = framework, folder, tensor, fault
        self.random = random.Random(f"{framework} {seed}")
        self.plan_words = ["--seed", self.random.randrange(1000)]
        # The steps that the optimiser has taken, and the turns that they have used.
        self.length, self.steps, self.turn = 0, 0, 0
        # The turns that are skipped, and those in a step of the first leg.
        self.skipped, self.tick = set(), None

    def run(self):
        stops = self.random.sample(STOPS, len(STOPS))
        for stop in stops:
            self.leg(stop, grow=True)
            if stop in STOPS[2:] and self.random.random() < 0.5:
                self.leg("after the end", grow=False)
        self.leg("after the end", grow=True)

    def leg(self, stop, grow):
        draw = self.random.randint
        groups, batch = 2 if self.tensor > 1 else draw(1, 3), draw(1, 4)
        accumulate = draw(2 if stop == "mid-accumulation" else 1, 3)
        if grow:
            if draw(0, 1):
                skip = range(start := self.turn + draw(0, 9), start + draw(1, 9))
                self.skipped.update(skip)
                self.plan_words += ["--skip", skip.start, skip.stop]
            least = max([self.turn, *self.skipped]) + 1 + groups * batch * accumulate * 3
            self.length = max(self.length, least) + draw(0, 40)
            self.plan_words += ["--then", self.turn, f"web={draw(1, 5)}", f"math={draw(0, 3)}"]

        self.tick = self.tick or groups * batch * accumulate
        usable = len(self.kept()) // (groups * batch)
        if stop in STOPS[:2]:
            used = accumulate * draw(1, 2)
            fetched = used + (draw(1, accumulate - 1) if stop == "mid-accumulation" else 0)
        else:
            used, fetched = usable, usable if stop == "at the last step" else None

        words = [self.folder, "--length", self.length, *self.plan_words, "--batch", batch]
        words += ["--accumulate", accumulate, "--workers", draw(0, 2), "--tensor", self.tensor]
        words = [*map(str, words), *(["--stop", str(fetched)] if fetched else [])]
        print(f"{stop}: {groups} groups from turn {self.turn}:", *words)
        processes.run(groups * self.tensor, train, self.framework, words, self.fault)
        self.check(job.data(job.options(words)).plan, groups, batch, accumulate, used)

    def kept(self):
        return [turn for turn in range(self.turn, self.length) if turn not in self.skipped]

    def rate(self):
        """Trainer's is in its warm-up, and the others' is `job.set_rate`."""
        return (
            5e-8 * (self.kept()[0] // self.tick)
            if self.framework == "trainer"
            else 1 / (100 + self.turn)
        )

    def check(self, plan, groups, batch, accumulate, used):
        logs = [self.read_log(rank) for rank in range(groups * self.tensor)]
        for rank, log in enumerate(logs):
            assert log == logs[rank - rank % self.tensor], "ranks of one group read the same turns"
            sizes = [min(accumulate, used - first) for first in range(0, used, accumulate)]
            steps = [(step["step"], len(step["batches"])) for step in log]
            assert steps == list(enumerate(sizes, self.steps)), "each step is taken once"

        batches = [[it for step in log for it in step["batches"]] for log in logs[:: self.tensor]]
        for count, together in enumerate(zip(*batches, strict=True)):
            if count % accumulate == 0:
                assert logs[0][count // accumulate]["rate"] == pytest.approx(self.rate()), (
                    "its rate"
                )
            turns = self.kept()[: groups * batch]
            read = [list(plan[turn][::2]) for turn in turns]
            due = [read[first : first + batch] for first in range(0, len(read), batch)]
            assert sorted(together) == sorted(due), f"the ranks read {turns}"
            self.turn = turns[-1] + 1
        self.steps += len(logs[0])

    def read_log(self, rank):
        log = self.folder / f"steps-{rank}.jsonl"
        lines = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return [*map(json.loads, lines)]


@pytest.mark.parametrize("seed", range(int(os.environ.get("RONDEL_SEEDS", 2))))
@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_the_optimiser_sees_each_turn_once(framework, seed, tmp_path):
    Series(framework, seed, tmp_path).run()


def test_two_data_parallel_groups_of_two_ranks(tmp_path):
    Series("torch", 0, tmp_path, tensor=2).run()


@pytest.mark.parametrize("fault", FAULTS)
def test_the_harness_catches_a_fault(fault, tmp_path):
    framework = {"leaves the epoch spent": "lightning", "counts steps for the rate": "trainer"}.get(
        fault, "torch"
    )
    series = Series(framework, 0, tmp_path, 2 if fault == "takes the global rank" else 1, fault)
    with pytest.raises(
        (AssertionError, ValueError), match=r"each step|ranks|its rate|cannot resume"
    ):
        series.run()
