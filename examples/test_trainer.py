"""Settings of Hugging Face's `Trainer` that the harness does not draw."""

import json
import random

import processes
import pytest
import torch
import transformers
from transformers import Trainer, TrainingArguments

import rondel
from rondel.transformers import InOrder


class Model(torch.nn.Linear):
    """Logs the turns that it is given, and shows each batch to `hook` first."""

    def __init__(self, hook=None):
        super().__init__(8, 1)
        self.seen, self.hook = [], hook

    def forward(self, turns):
        if self.hook:
            self.hook(turns.tolist())
        self.seen += turns.tolist()
        inputs = torch.nn.functional.dropout(turns.float()[:, None].expand(-1, 8) / 100)
        return {"loss": super().forward(inputs).square().mean()}


class Ordered(InOrder, Trainer):
    pass


def collate(turns):
    return {"turns": torch.tensor(turns)}


def trainer(folder, batch=4, hook=None, collate=collate, **options):
    torch.manual_seed(0)
    options |= {"per_device_train_batch_size": batch, "use_cpu": True, "report_to": []}
    data = rondel.MixedDataset([range(100)], rondel.Mix([1]))
    return Ordered(Model(hook), TrainingArguments(str(folder), **options), collate, data)


def trained(folder, *arguments, resume=None, **options):
    it = trainer(folder, *arguments, **options)
    it.train(resume)
    return it.model


def test_it_finds_its_last_checkpoint_and_never_passes_the_plan(tmp_path):
    first = trained(tmp_path, 4, max_steps=5)
    with pytest.raises(ValueError, match="ends at step 13"):
        trained(tmp_path, 10, max_steps=14, resume=True)
    second = trained(tmp_path, 10, max_steps=13, resume=True)
    assert first.seen + second.seen == list(range(100))


@pytest.mark.parametrize("workers", [0, 2])
def test_with_dropout_a_resumed_run_has_the_weights_of_an_unbroken_one(workers, tmp_path):
    options = {"save_steps": 10, "dataloader_num_workers": workers}
    unbroken = trained(tmp_path, **options)
    resumed = trained(tmp_path, resume=str(tmp_path / "checkpoint-10"), **options)
    assert torch.equal(resumed.weight, unbroken.weight)


def test_a_checkpoint_from_inside_a_step_leaves_that_step_to_do(tmp_path):
    def signal(turns):
        callbacks = first.callback_handler.callbacks
        (manager,) = (it.jit_manager for it in callbacks if hasattr(it, "jit_manager"))
        manager.is_checkpoint_requested |= 20 in turns

    first = trainer(tmp_path, 4, signal, gradient_accumulation_steps=2, enable_jit_checkpoint=True)
    first.train()
    assert trained(tmp_path, resume=True).seen == list(range(16, 100))


def test_a_smaller_batch_is_found_before_the_first_step_but_not_after(tmp_path):
    def fail_if(test):
        def hook(turns):
            if test(turns):
                raise RuntimeError("CUDA out of memory.")

        return {"hook": hook, "auto_find_batch_size": True}

    trained(tmp_path, 4, max_steps=5)
    found = trained(tmp_path, 16, **fail_if(lambda turns: len(turns) > 2), resume=True)
    assert found.seen == list(range(20, 100))
    with pytest.raises(RuntimeError, match="auto_find_batch_size"):
        trained(tmp_path / "late", 16, **fail_if(lambda turns: len(turns) > 2 and 40 in turns))


def test_a_short_last_step_is_taken_after_a_resume(tmp_path):
    trained(tmp_path, 4, max_steps=5)
    trained(tmp_path, gradient_accumulation_steps=3, resume=True)
    assert json.loads((tmp_path / "checkpoint-12/rondel_sampler.json").read_text())["turn"] == 100


def test_a_half_written_checkpoint_is_passed_over_unless_it_is_named(tmp_path):
    trained(tmp_path, max_steps=6, save_steps=3)
    (tmp_path / "checkpoint-6/trainer_state.json").unlink()
    with pytest.raises(FileNotFoundError, match="checkpoint-6"):
        trained(tmp_path, resume=str(tmp_path / "checkpoint-6"))
    assert trained(tmp_path, resume=True).seen == list(range(12, 100))


def rates(folder, batch, resume=None, **options):
    """The learning rate of each turn."""

    def note(turns):
        seen.update(dict.fromkeys(turns, it.optimizer.param_groups[0]["lr"]))

    seen, it = {}, trainer(folder, batch, note, save_steps=5, **options)
    it.train(resume and str(folder / resume))
    return seen


@pytest.mark.parametrize("is_released", [False, True])
@pytest.mark.parametrize("options", [{}, {"max_steps": 15}, {"lr_scheduler_type": "cosine"}])
def test_the_rate_and_the_end_follow_the_turn(options, is_released, tmp_path):
    options = options | {"warmup_steps": 8}
    unbroken = rates(tmp_path, 4, **options)
    if is_released:
        state = json.loads((file := tmp_path / "checkpoint-5/rondel_sampler.json").read_text())
        file.write_text(json.dumps({it: state[it] for it in ("plan", "turn", "batches", "steps")}))
    halved = rates(tmp_path, 2, "checkpoint-5", **options)
    assert halved == {turn: rate for turn, rate in unbroken.items() if turn >= 20}
    doubled = rates(tmp_path, 8, "checkpoint-15", **options)
    assert list(doubled.items())[::8] == [
        (turn, unbroken[turn]) for turn in range(40, len(unbroken) - 7, 8)
    ]


def test_whoever_scales_the_steps_to_a_new_batch_keeps_the_schedule(tmp_path):
    unbroken = rates(tmp_path, 4, max_steps=20, warmup_steps=8)
    halved = rates(tmp_path, 2, "checkpoint-5", max_steps=40, warmup_steps=16)
    assert list(halved.items())[::4] == list(unbroken.items())[20::4]


def test_the_bases_must_be_in_order():
    with pytest.raises(TypeError, match="InOrder must come before"):
        type("Wrong", (Trainer, InOrder), {})


def test_an_older_version_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("transformers.__version__", "4.56.2")
    with pytest.raises(RuntimeError, match=r"4\.56\.2"):
        trained(tmp_path)


def test_positional_arguments_pass_through_and_a_saved_model_resumes(tmp_path):
    first = trainer(tmp_path, max_steps=5, save_strategy="no")
    first.train(None, None)
    first.save_model(str(tmp_path), True)
    first.save_state()
    assert trained(tmp_path, resume=str(tmp_path)).seen == list(range(20, 100))


def test_a_back_end_that_never_calls_save_model_keeps_the_place(tmp_path):
    first = trainer(tmp_path, max_steps=5)
    first.save_model = lambda folder, **_: Trainer.save_model(first, folder)
    first.train()
    assert trained(tmp_path, resume=True).seen == list(range(20, 100))


def draw(_):
    return random.random()


def test_the_loader_takes_the_arguments_and_seeds_its_workers(tmp_path):
    options = {"dataloader_num_workers": 1, "dataloader_persistent_workers": True}
    options |= {"dataloader_multiprocessing_context": "fork", "dataloader_prefetch_factor": 3}
    loader = trainer(tmp_path, collate=draw, **options).get_train_dataloader()
    assert (loader.persistent_workers, loader.prefetch_factor) == (True, 3)
    assert loader.multiprocessing_context.get_start_method() == "fork"
    assert loader.worker_init_fn.func is transformers.trainer_utils.seed_worker
    again = trainer(tmp_path, collate=draw, **options).get_train_dataloader()
    assert list(loader) == list(again)


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"num_train_epochs": 2}, "num_train_epochs"),
        ({"num_train_epochs": 0.5}, "num_train_epochs"),
        ({"dataloader_in_order": False}, "dataloader_in_order"),
        ({"train_sampling_strategy": "group_by_length"}, "train_sampling_strategy"),
        ({"accelerator_config": {"split_batches": True}}, "split_batches"),
    ],
)
def test_an_argument_that_would_change_the_batches_is_refused(options, name, tmp_path):
    with pytest.raises(ValueError, match=name):
        trained(tmp_path, **options)


def read_with_a_mesh(folder):
    from torch.distributed.device_mesh import init_device_mesh

    it = trainer(folder)
    it.model._device_mesh = init_device_mesh("cpu", (2, 2), mesh_dim_names=("fsdp", "tp"))
    return [turn for batch in it.get_train_dataloader() for turn in batch["turns"].tolist()]


def test_ranks_that_share_a_model_read_the_same_turns(tmp_path):
    first, beside_first, second, beside_second = processes.run(4, read_with_a_mesh, tmp_path)
    assert (first, second) == (beside_first, beside_second)
    assert sorted(first + second) == list(range(96))
