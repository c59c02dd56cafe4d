"""The manual's job, from raw text to a second stage, with a real tokenizer and a real model."""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from unittest import mock

import numpy as np
import processes
import pytest
import tiny
import train_recipe
from transformers import AutoTokenizer

import rondel

ROOT = Path(__file__).parents[1]

FIRST = """\
length: 32
holdout: 2
eos: 50256
cache: .rondel
sources:
  prose: {files: prose.npy, weight: 2}
  rust: {files: rust.npy, weight: 1}
  python: {files: python.npy, weight: 1, exclude: []}
"""

SECOND = """\
length: 128
drain: true
after: {recipe: first.yaml, turn: %d}
sources: {prose: {weight: 1}, rust: {weight: 1}, python: {weight: 1}}
"""


@pytest.fixture(scope="module")
def pretrained():
    """It is fetched by another process, since the ranks stay offline."""
    files = "['*.json', '*.txt', 'model.safetensors']"
    call = f"snapshot_download('distilbert/distilgpt2', allow_patterns={files})"
    code = f"from huggingface_hub import snapshot_download; print({call})"
    settings = os.environ | {"HF_HUB_OFFLINE": "0", "HF_HUB_CACHE": str(ROOT / "target/models")}
    fetched = subprocess.run(
        [sys.executable, "-c", code], env=settings, capture_output=True, text=True
    )
    if fetched.returncode:
        pytest.skip(f"the model cannot be fetched: {fetched.stderr.splitlines()[-1]}")
    return fetched.stdout.strip()


def write_sources(folder, tokenizer):
    """Each paragraph is a document."""
    files = {"prose": ROOT / "LICENSE-APACHE", "rust": ROOT / "crates/rondel/src/queue/mod.rs"}
    for name, file in (files | {"python": argparse.__file__}).items():
        paragraphs = Path(file).read_text("utf-8")[:5000].split("\n\n")
        texts = tokenizer([" ".join(it.split()) for it in paragraphs])["input_ids"]
        np.save(folder / name, np.concatenate([[*it, 50256] for it in texts]).astype("u2"))


def launch(killed_at, *words):
    """The rows and labels that one rank trains on in each step, and its logs."""
    seen, logs, step = {}, [], train_recipe.PlanTrainer.training_step

    def logged(trainer, model, batch, *more):
        logs[:] = [trainer.state.log_history]
        if trainer.state.global_step == killed_at:
            raise InterruptedError
        seen[trainer.state.global_step] = [
            *zip(batch["input_ids"].tolist(), batch["labels"].tolist(), strict=True)
        ]
        return step(trainer, model, batch, *more)

    with mock.patch.object(train_recipe.PlanTrainer, "training_step", logged):
        try:
            train_recipe.main(*map(str, words), "--use_cpu", "--per_device_train_batch_size", "2")
        except InterruptedError:
            assert killed_at
    return seen, logs[0]


def check_steps(ranks, steps, data, turns):
    """Checks that some steps read the next of `turns`, and gives the tokens in them."""
    places = Counter()
    for step in steps:
        rows = [row for seen, _ in ranks for row in seen[step]]
        due = [next(turns) for _ in rows]
        assert sorted(rows) == sorted(
            (data[it]["input_ids"].tolist(), data[it]["labels"].tolist()) for it in due
        )
        pieces = [piece for turn in due for piece in data.locate(turn)]
        places.update(
            (it.source, it.document, at) for it in pieces for at in range(it.start, it.stop)
        )
    return places


def test_a_job_is_killed_skips_resumes_and_goes_on_with_longer_rows(pretrained, tmp_path):
    tokenizer, model = AutoTokenizer.from_pretrained(pretrained), tmp_path / "model"
    write_sources(tmp_path, tokenizer)
    tokenizer.save_pretrained(model)
    tiny.model(vocab_size=len(tokenizer)).save_pretrained(model)
    first, second, run = tmp_path / "first.yaml", tmp_path / "second.yaml", tmp_path / "run"
    options = [
        "--output_dir",
        run,
        "--save_steps",
        4,
        "--logging_steps",
        2,
        "--eval_strategy",
        "steps",
    ]

    # Two ranks are killed in step 7. Their checkpoint is from step 4, so steps 5 and 6 are lost.
    first.write_text(FIRST)
    ranks = processes.run(2, launch, 6, first, model, *options)
    data, logs = rondel.Recipe.load(first).train, ranks[0][1]
    trained = check_steps(ranks, range(4), data, iter(range(len(data))))
    assert {f"eval_{name}_loss" for name in data.mix.names} <= {key for it in logs for key in it}
    spike = [(it["first_turn"], it["turn"]) for it in logs if "turn" in it][-1]
    assert spike == (16, 24)

    # Three ranks step over those turns, and leave out a document that is still to come.
    bad = next(it.document for it in data.locate(30, 48) if it.source == "python")
    first.write_text(FIRST.replace("[]", f"[{bad}]") + "skip: [{}..{}]".format(*spike))
    ranks = processes.run(3, launch, 9, first, model, *options)
    data = rondel.Recipe.load(first).train
    trained += check_steps(ranks, range(4, 8), data, iter(range(24, len(data))))
    turn = json.loads((run / "checkpoint-8/rondel_sampler.json").read_text())["turn"]
    assert turn == 48

    second.write_text(SECOND % turn)
    ranks = processes.run(
        1, launch, None, second, run / "checkpoint-8", "--output_dir", tmp_path / "longer"
    )
    longer = rondel.Recipe.load(second)
    later = check_steps(ranks, ranks[0][0], longer.train, iter(range(len(longer.train))))
    assert len(ranks[0][0]) == len(longer.train) // 2 > 3
    assert max((trained + later).values()) == 1
    unwanted = {
        (it.source, it.document, it.start) for it in rondel.Recipe.load(first).train.locate(0, turn)
    }
    assert unwanted.isdisjoint(later)
    assert ("python", bad) not in {place[:2] for place in later}
    held = {
        (name, it[0])
        for name, rows in longer.validation.items()
        for row in rows.packing
        for it in row
    }
    assert len(held) == 6
    assert held.isdisjoint(place[:2] for place in trained + later)


def test_a_pretrained_model_learns_and_sees_each_document_alone(pretrained, tmp_path):
    import torch
    from transformers import AutoModelForCausalLM

    write_sources(tmp_path, AutoTokenizer.from_pretrained(pretrained))
    (path := tmp_path / "run.yaml").write_text(FIRST.replace("32", "128"))
    options = [
        "--output_dir",
        tmp_path,
        "--max_steps",
        3,
        "--save_strategy",
        "no",
        "--eval_on_start",
    ]
    _, logs = processes.run(
        1, launch, None, path, pretrained, *options, "--eval_strategy", "epoch"
    )[0]
    before, after = (it["eval_rust_loss"] for it in logs if "eval_rust_loss" in it)
    rows, model = (
        rondel.Recipe.load(path).validation["rust"],
        AutoModelForCausalLM.from_pretrained(pretrained),
    )
    pieces = [
        torch.tensor(rows.source[it][a:b].astype(int))[None]
        for row in rows.packing
        for it, a, b in row
    ]
    losses = [model(it, labels=it).loss.item() for it in pieces]
    assert before == pytest.approx(
        np.average(losses, weights=[it.numel() - 1 for it in pieces]), rel=1e-4
    )
    assert after < before
