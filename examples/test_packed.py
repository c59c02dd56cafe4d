"""Packed rows against the tools that write token files, and the models that train on them."""

import os
import pickle
import time
from unittest import mock

import numpy as np
import processes
import pytest
import torch
import train_packed
from datasets import Dataset, concatenate_datasets
from transformers import PreTrainedTokenizerFast, Trainer, default_data_collator

import rondel
import rondel.torch


def texts(count, longest, first=10, seed=0):
    random = np.random.default_rng(seed)
    sizes = random.integers(1, longest, count)
    return [random.integers(first, first + 1000, size).tolist() for size in sizes]


def write_megatron(prefix, documents, dtype=np.uint16):
    from megatron.core.datasets.indexed_dataset import IndexedDatasetBuilder

    builder = IndexedDatasetBuilder(f"{prefix}.bin", dtype)
    for tokens in documents:
        builder.add_document(torch.tensor(tokens), [len(tokens) // 2, (len(tokens) + 1) // 2])
    builder.finalize(f"{prefix}.idx")
    return str(prefix)


@pytest.mark.parametrize("dtype", [np.uint16, np.int32, np.int64])
def test_what_megatron_writes_is_read(dtype, tmp_path):
    documents = rondel.Documents(write_megatron(tmp_path / "a", texts(50, 30), dtype))
    assert ([it.tolist() for it in documents], documents.dtype) == (texts(50, 30), dtype)


@pytest.mark.parametrize("size", [2, 4])
def test_what_datatrove_writes_is_read(size, tmp_path):
    from datatrove.pipeline.tokens.tokenizer import TokenizedFile

    options = {"save_loss_metadata": True, "tokenizer_name_or_path": "gpt2", "token_size": size}
    file = TokenizedFile(str(tmp_path), "a.ds", **options)
    for tokens in texts(50, 30):
        file.write(tokens, np.array(tokens) % 2 == 0)
    file.close()
    documents = rondel.Documents(tmp_path / "a.ds")
    assert [it.tolist() for it in documents] == texts(50, 30)
    for row in rondel.Packed(documents, 32, pad=1):
        kept = (row["input_ids"] % 2 == 0) & (row["position_ids"] > 0)
        assert np.array_equal(row["labels"], np.where(kept, row["input_ids"], -100))


@pytest.mark.parametrize(
    "view",
    [
        lambda it: it,
        lambda it: it.remove_columns("labels").with_format("torch"),
        lambda it: concatenate_datasets([it, it.select(range(5, 20))]).shuffle(1),
        lambda it: it.with_transform(
            lambda rows: {"input_ids": [t[1:] for t in rows["input_ids"]]}
        ),
    ],
)
def test_a_hugging_face_data_set_packs_as_its_rows_do(view):
    tokens = texts(50, 30)
    data = view(
        Dataset.from_dict({"input_ids": tokens, "labels": [[-100, *t[1:]][::-1] for t in tokens]})
    )
    rows = (
        pickle.loads(pickle.dumps(rondel.Packed(data, 16)))
        if data.format["type"] is None
        else rondel.Packed(data, 16)
    )
    plain = rondel.Packed(list(data), 16)
    np.testing.assert_equal(list(rows), list(plain))
    assert repr(rows) == repr(plain)


@pytest.mark.parametrize("attention", ["eager", "sdpa"])
def test_a_piece_in_a_row_has_the_logits_of_that_piece_alone(attention):
    model, documents = train_packed.tiny_llama().eval(), texts(12, 40)
    model.set_attn_implementation(attention)
    rows = rondel.Packed(documents, 32)
    batch = default_data_collator(list(rows))
    together, cached = model(**batch).logits, model(**batch, use_cache=True).logits
    assert not torch.allclose(together, cached, atol=1e-5)
    for logits, pieces in zip(together, rows.packing, strict=True):
        for document, start, stop in pieces:
            alone = model(torch.tensor([documents[document][start:stop]])).logits[0]
            torch.testing.assert_close(logits[: stop - start], alone)
            logits = logits[stop - start :]


def test_a_resume_refuses_changed_documents_or_arguments():
    def sampler(documents, **options):
        rows = rondel.Packed(documents, 8, **options)
        return rondel.torch.Sampler(
            rondel.MixedDataset({"web": rows}, rondel.Mix({"web": 1}), seed=1), 1
        )

    documents = [[1] * 8, [2] * 5, [3] * 3]
    state = sampler(documents).state_dict(1)
    sampler(documents).load_state_dict(state)
    for changed in (sampler(documents[::-1]), sampler(documents, long="drop")):
        with pytest.raises(ValueError, match="'web' has changed"):
            changed.load_state_dict(state)
        changed.load_state_dict({name: state[name] for name in ("plan", "turn", "batches")})


def train_until(last_step, *words):
    """The rows that one rank trains on, before it is interrupted."""
    seen, step = [], train_packed.PlanTrainer.training_step

    def logged(trainer, model, batch, *more):
        if trainer.state.global_step == last_step:
            raise InterruptedError
        seen.extend(batch["input_ids"].tolist())
        return step(trainer, model, batch, *more)

    def late_on_rank_0(trainer, *arguments, **options):
        """Only rank 0's Trainer makes the run's folder, and the others must not count on that."""
        time.sleep(1 if os.environ["RANK"] == "0" else 0)
        Trainer.__init__(trainer, *arguments, **options)

    patches = {"training_step": logged, "__init__": late_on_rank_0}
    with mock.patch.multiple(train_packed.PlanTrainer, **patches):
        try:
            train_packed.main(*words)
        except InterruptedError:
            assert last_step
    return seen


def test_the_main_job_stops_on_two_ranks_and_resumes_on_three(tmp_path):
    web = write_megatron(tmp_path / "web", texts(300, 40))
    code = write_megatron(tmp_path / "code", texts(8, 900, first=2000))
    words = [web, code, str(tmp_path / "run")]
    first, second = (
        processes.run(2, train_until, 6, *words),
        processes.run(3, train_until, None, *words),
    )

    sources = [rondel.Packed(rondel.Documents(path), train_packed.LENGTH) for path in (web, code)]
    plan = [
        row["input_ids"].tolist()
        for row in rondel.MixedDataset(sources, rondel.Mix([3, 1]), seed=7)
    ]
    # The checkpoint is from step 4, so steps 5 and 6 are taken again.
    steps = [*list(zip(*first, strict=True))[:4], *zip(*second, strict=True)]
    for step in steps:
        assert sorted(step) == sorted(plan[: len(step)])
        del plan[: len(step)]
    assert len(plan) < 3
    tokens = np.array([row for step in steps for row in step])
    assert (tokens >= 2000).sum() / (tokens > 0).sum() == pytest.approx(1 / 4, abs=0.04)


def test_sft_trainer_reads_the_plan_and_resumes(tmp_path):
    import train_sft
    from tokenizers import Tokenizer, models

    words = Tokenizer(models.WordLevel({"end": 0}, "end"))
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, eos_token="end", pad_token="end")
    rows = rondel.Packed(Dataset.from_dict({"input_ids": texts(30, 12)}), 16)
    data, seen = rondel.MixedDataset([rows], rondel.Mix([1]), 10, seed=1), []
    for batch, steps, resume in [(2, 2, None), (3, -1, True)]:
        options = {"per_device_train_batch_size": batch, "max_steps": steps, "bf16": False}
        model = train_packed.tiny_llama()
        model.model.register_forward_pre_hook(
            lambda _, __, given: seen.append(given), with_kwargs=True
        )
        train_sft.sft(model, tokenizer, data, output_dir=tmp_path, use_cpu=True, **options).train(
            resume
        )
    for name in ("input_ids", "position_ids"):
        assert torch.cat([it[name] for it in seen]).tolist() == [row[name].tolist() for row in data]
    assert all(it.get("attention_mask") is None and not it.get("use_cache") for it in seen)
