"""Runs each training job of the manual as it is printed, on a small model."""

import re
from pathlib import Path

import processes
import pytest
import tiny
import torch

ROOT = Path(__file__).parents[1]
PAGES = "".join((ROOT / page).read_text("utf-8") for page in ["README.md", "docs/training.md"])
JOBS = re.findall(r"```python\n(.*?)```", PAGES, re.S)


def rows_trained_on(job):
    rows = []

    def count(module, given, _):
        is_training = module.training and torch.is_grad_enabled()
        if isinstance(module, torch.nn.Embedding) and is_training:
            rows.extend(given[0].tolist())

    torch.nn.modules.module.register_module_forward_hook(count)
    exec(job, {"__name__": "job"})
    return rows


@pytest.mark.parametrize("number", range(4))
def test_a_job_reads_its_recipe_and_then_resumes_near_the_end(number, tmp_path, monkeypatch):
    import rondel

    assert len(JOBS) == 4
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    tiny.model(vocab_size=50_257, hidden_size=8).save_pretrained("model")
    job = f"import os; os.chdir({str(tmp_path)!r})\n" + JOBS[number].replace(
        "distilbert/distilgpt2", "model"
    )
    due = [row["input_ids"].tolist() for row in rondel.Recipe.load("examples/run.yaml").train]
    assert processes.run(1, rows_trained_on, job) == [due]
    (again,) = processes.run(1, rows_trained_on, job)
    assert len(again) < 80
    assert again == due[len(due) - len(again) :]
