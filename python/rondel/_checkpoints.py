"""A plan's place in the checkpoints of `Trainer`."""

import json
import zipfile
from pathlib import Path
from typing import Any

_STATE = "rondel_sampler.json"

# Trainer writes this last.
_TRAINER_STATE = "trainer_state.json"


def write(folder: Path, state: dict[str, Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _STATE).write_text(json.dumps(state), "utf-8")


def unseal(folder: Path) -> None:
    """A checkpoint that is about to be written over is not whole until that is done."""
    (folder / _TRAINER_STATE).unlink(missing_ok=True)


def read(folder: Path) -> dict[str, Any]:
    try:
        state = json.loads((folder / _STATE).read_text("utf-8"))
    except FileNotFoundError as error:
        error.strerror = "the checkpoint's place in the plan is unknown, as there is no file"
        raise
    theirs = json.loads((folder / _TRAINER_STATE).read_text("utf-8"))
    return dict({"max_steps": theirs["max_steps"]} | state)


def last_whole(run: Path) -> Path | None:
    """The latest checkpoint that was not cut short."""
    steps = {it: it.name.removeprefix("checkpoint-") for it in run.glob("checkpoint-*")}
    folders = sorted((it for it in steps if steps[it].isdecimal()), key=lambda it: -int(steps[it]))
    return next(filter(_is_whole, folders), None)


def _is_whole(folder: Path) -> bool:
    try:
        json.loads((folder / _TRAINER_STATE).read_text("utf-8"))
    except (FileNotFoundError, NotADirectoryError, json.JSONDecodeError):
        return False
    # Other ranks write their random states in their own time.
    return all(map(zipfile.is_zipfile, folder.glob("rng_state*.pth")))
