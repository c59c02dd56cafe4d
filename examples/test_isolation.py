"""Each document is trained on as it would be alone, with its own mask, or the job is refused."""

import copy
from itertools import pairwise

import lightning
import numpy as np
import processes
import pytest
import tiny
import torch
import transformers
from accelerate import Accelerator
from datasets import Dataset
from torch.nn.functional import cross_entropy, scaled_dot_product_attention
from train_recipe import PlanTrainer

import rondel
import rondel.lightning
from rondel.torch import Loader

CHATS = tiny.chats(40, 14)


def data(**options):
    rows = {
        "chat": rondel.Packed(CHATS, 32, **options),
        "web": rondel.Packed(tiny.texts(9, 50), 32, **options),
    }
    return rondel.MixedDataset(rows, rondel.Mix({"chat": 1, "web": 1}), 8)


def alone(model, turns):
    """For each source, the loss of every label in some turns, with each piece run by itself."""
    losses = {"chat": [], "web": []}
    for _, source, document, start, stop, _ in data().locate(turns.start, turns.stop):
        item = CHATS[document] if source == "chat" else {"input_ids": tiny.texts(9, 50)[document]}
        tokens = torch.tensor(item["input_ids"][start:stop])
        loss = cross_entropy(model(tokens[None]).logits[0, :-1], tokens[1:], reduction="none")
        losses[source].append(loss[item.get("completion_mask", [True] * len(tokens))[1:]])
    return {name: torch.cat(parts) for name, parts in losses.items()}


def assert_one_step_as_if_alone(trained, before):
    """One step of plain descent at the rate 1, on all eight turns."""
    torch.cat([*alone(before, range(8)).values()]).mean().backward()
    for new, old in zip(trained.parameters(), before.parameters(), strict=True):
        torch.testing.assert_close(new, old - old.grad, rtol=1e-4, atol=1e-6)


def arguments(folder, kind=transformers.TrainingArguments, **options):
    descent = {
        "optim": "sgd",
        "learning_rate": 1,
        "max_grad_norm": 0,
        "lr_scheduler_type": "constant",
    }
    rest = {"per_device_train_batch_size": 8, "use_cpu": True, "bf16": False, "logging_steps": 1}
    return kind(str(folder), **descent | rest | options)


class Module(lightning.LightningModule):
    def __init__(self, model):
        super().__init__()
        self.inner = model

    def training_step(self, batch):
        return self.inner(**batch).loss

    def validation_step(self, batch, *_):
        self.log("held_out", self.training_step(batch), batch_size=1)

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=1)


def in_a_loop(model, _):
    optimizer = torch.optim.SGD(model.parameters(), lr=1)
    for batch in Loader(data(), 8, optimizer=optimizer, model=model):
        model(**batch).loss.backward()
        optimizer.step()


def under_lightning(model, folder, **options):
    logger = lightning.pytorch.loggers.CSVLogger(folder)
    trainer = lightning.Trainer(
        accelerator="cpu", max_epochs=1, logger=logger, enable_checkpointing=False
    )
    trainer.fit(Module(model), rondel.lightning.DataModule(data(), 8, **options))
    return trainer


def under_trainer(model, folder, collator=None):
    options = {"processing_class": tiny.tokenizer()}
    PlanTrainer(model, arguments(folder), collator, data(), **options).train()


def under_trl(model, folder):
    import train_sft
    from trl import SFTConfig

    config = arguments(folder, SFTConfig)
    train_sft.PlanTrainer(model, config, None, data(), processing_class=tiny.tokenizer()).train()


JOBS = [in_a_loop, under_lightning, under_trainer, under_trl]


def obeying_bounds(_, query, key, value, mask, cu_seq_lens_q=None, scaling=None, **options):
    """Attends as FlashAttention does: it has no mask, and finds pieces only in one flat row."""
    is_flat = cu_seq_lens_q is not None and len(query) == 1
    bounds = cu_seq_lens_q.tolist() if is_flat else [0, query.shape[2]]
    assert not is_flat or options["max_length_q"] == max(np.diff(bounds))
    parts = [[it[:, :, a:b] for it in (query, key, value)] for a, b in pairwise(bounds)]
    outputs = [scaled_dot_product_attention(*it, is_causal=True, scale=scaling) for it in parts]
    return torch.cat(outputs, 2).transpose(1, 2), None


transformers.AttentionInterface.register("bounded", obeying_bounds)


@pytest.mark.parametrize("attention", ["eager", "sdpa", "bounded"])
@pytest.mark.parametrize("job", JOBS)
def test_a_step_is_that_of_each_piece_alone(job, attention, tmp_path):
    model = tiny.model(attention=attention)
    job(model, tmp_path)
    assert_one_step_as_if_alone(model, tiny.model())


@pytest.mark.parametrize(
    "collator",
    [
        transformers.DataCollatorForLanguageModeling(tiny.tokenizer(), mlm=False),
        transformers.DataCollatorForSeq2Seq(tiny.tokenizer()),
        lambda rows: transformers.DataCollatorWithPadding(tiny.tokenizer())(rows),
    ],
)
def test_the_usual_collators_do_no_harm(collator, tmp_path):
    under_trainer(model := tiny.model(), tmp_path, collator)
    assert_one_step_as_if_alone(model, tiny.model())


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize(
    ("kind", "options", "leaks"),
    [
        ("gpt2", {}, False),
        ("qwen2", {}, False),
        ("gemma", {"head_dim": 16}, False),
        ("mixtral", {"num_hidden_layers": 6}, False),
        ("llama", {"rope_parameters": {"rope_type": "dynamic", "factor": 2.0}}, False),
        ("bloom", {}, True),
        ("mamba", {}, True),
        ("lfm2", {"layer_types": ["conv", "full_attention"]}, True),
    ],
)
def test_the_check_tells_which_models_leak_and_leaves_no_trace(kind, options, leaks, dtype):
    model = tiny.model(kind, "eager", **options).to(dtype).train()
    state, random = copy.deepcopy(model.state_dict()), torch.get_rng_state()
    if leaks:
        with pytest.raises(ValueError, match="isolate=False"):
            iter(Loader(data(), 2, model=model))
    model(**next(iter(Loader(data(isolate=not leaks), 2, model=model.eval()))))
    iter(Loader(data(isolate=not leaks), 2, model=model.train()))
    torch.testing.assert_close(model.state_dict(), state, rtol=0, atol=0)
    assert torch.equal(torch.get_rng_state(), random)
    assert all(it.training for it in model.modules())
    assert model.config.use_cache


@pytest.mark.parametrize("job", JOBS)
def test_every_job_refuses_a_model_that_leaks(job, tmp_path):
    with pytest.raises(ValueError, match="isolate=False"):
        job(tiny.model("bloom", "eager"), tmp_path)


def test_what_gets_round_the_batches_is_refused():
    def first(collate=None):
        return next(iter(Loader(data(), 2, model=model, collate_fn=collate)))

    model, stack = tiny.model(), transformers.default_data_collator
    with pytest.raises(ValueError, match="pass model="):
        Loader(data(), 2)
    with pytest.raises(ValueError, match="through this collator"):
        first(lambda rows: {"input_ids": stack(rows)["input_ids"]})
    with pytest.raises(ValueError, match="overwrites"):
        first(lambda rows: stack(rows) | {"labels": stack(rows)["input_ids"]})
    with pytest.raises(ValueError, match="without its batch's position_ids"):
        model(first()["input_ids"])
    with pytest.raises(ValueError, match="an added attention_mask"):
        model(**first(), attention_mask=torch.ones(2, 32))
    Accelerator(cpu=True)
    from accelerate.big_modeling import _attach_context_parallel_hooks

    _attach_context_parallel_hooks(model)
    with pytest.raises(ValueError, match="isolate=False"):
        first()


def test_a_trained_model_still_generates_with_its_cache(tmp_path):
    in_a_loop(model := tiny.model(), tmp_path)
    outputs = model.generate(torch.tensor([[5, 6]]), max_new_tokens=3, return_dict_in_generate=True)
    assert outputs.past_key_values.get_seq_length() == 4


def test_windows_of_tokens_train_beside_rows(tmp_path):
    np.save(tmp_path / "a.npy", np.arange(256, dtype=np.uint16))
    sources = [rondel.Tokens(tmp_path / "a.npy", None, 32), rondel.Packed(CHATS, 32)]
    for count in (1, 2):
        mixed = rondel.MixedDataset(sources[:count], rondel.Mix([1] * count), 8)
        trainer = PlanTrainer(tiny.model(), arguments(tmp_path), train_dataset=mixed)
        assert trainer.train().training_loss == pytest.approx(np.log(1024), rel=0.02)
        assert trainer.state.log_history[0]["tokens/0"] == 256 // count


def logs_of_one_step(folder, attention):
    settings = arguments(folder, per_device_train_batch_size=2, gradient_accumulation_steps=2)
    trainer = PlanTrainer(
        tiny.model(attention=attention), settings, train_dataset=data(), log_losses=True
    )
    trainer.train()
    return trainer.state.log_history[0]


def expected_logs():
    losses = {
        f"loss/{name}": it.mean().item() for name, it in alone(tiny.model(), range(8)).items()
    }
    tokens = {f"tokens/{name}": count for name, count in data().tokens(8).items()}
    return pytest.approx({"first_turn": 0, "turn": 8} | losses | tokens, rel=1e-5)


@pytest.mark.parametrize("attention", ["sdpa", "bounded"])
def test_trainer_logs_each_source_over_all_ranks(attention, tmp_path):
    for logs in processes.run(2, logs_of_one_step, tmp_path, attention):
        assert {key: logs[key] for key in expected_logs().expected} == expected_logs()


def test_lightning_logs_each_source_and_validates(tmp_path):
    import csv

    rows, model = data().datasets[0], tiny.model()
    trainer = under_lightning(model, tmp_path, log_losses=True, validation={"chat": rows})
    with open(tmp_path / "lightning_logs/version_0/metrics.csv") as file:
        logs = next(csv.DictReader(file))
    assert {key: float(logs[key]) for key in expected_logs().expected} == expected_logs()
    assert "held_out" in trainer.callback_metrics


def test_trl_takes_a_recipe_of_chats_and_validates_each_piece_alone(tmp_path):
    import train_sft
    from trl import SFTConfig

    config = arguments(tmp_path, SFTConfig, per_device_train_batch_size=2)
    trainer = train_sft.sft(
        model := tiny.model(), tiny.tokenizer(), Dataset.from_list(CHATS), config
    )
    trainer.log_losses = True
    trainer.train()
    first = trainer.state.log_history[0]
    assert first["loss/chat"] == pytest.approx(first["loss"], rel=1e-3)
    losses = []
    for chat in (CHATS[piece[0]] for row in trainer.eval_dataset["chat"].packing for piece in row):
        tokens = torch.tensor(chat["input_ids"])
        loss = cross_entropy(model(tokens[None]).logits[0, :-1], tokens[1:], reduction="none")
        losses += loss[chat["completion_mask"][1:]].tolist()
    assert trainer.evaluate()["eval_chat_loss"] == pytest.approx(np.mean(losses), rel=1e-5)
