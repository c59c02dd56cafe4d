"""Settings that the harness does not draw. Each is exact, or is refused by name."""

import json
from itertools import islice

import lightning
import processes
import pytest
import torch
import torch.distributed as dist
from accelerate import Accelerator
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.tensor import distribute_tensor
from torch.utils.data import DataLoader
from torchdata.stateful_dataloader import StatefulDataLoader

import rondel
import rondel.lightning
import rondel.torch
from rondel.torch import Sampler


def numbered(size=100, **options):
    return rondel.MixedDataset([range(size)], rondel.Mix([1]), **options)


def read(loader, batches=None):
    return [turn for batch in islice(loader, batches) for turn in batch.tolist()]


def stateful(length, batch, state=None, **options):
    data = numbered(length=length)
    loader = StatefulDataLoader(data, batch, sampler=Sampler(data, batch), **options)
    loader.load_state_dict(state or {})
    return loader


def test_a_sampler_resumes_again_and_again_with_any_batch_size():
    state, seen = None, []
    for batch, batches in [(4, 3), (5, 2), (1, 0), (2, 39)]:
        sampler = Sampler(numbered(), batch)
        if state:
            sampler.load_state_dict(state)
        seen += list(sampler)[: batch * batches]
        state = json.loads(json.dumps(sampler.state_dict(batches)))
    assert seen == list(range(100))
    assert list(sampler) == list(range(100))


def test_a_sampler_refuses_the_state_of_another_run():
    state = Sampler(numbered(seed=1), 4).state_dict(batches=3)
    with pytest.raises(ValueError, match="101"):
        Sampler(numbered(101, seed=1), 4).load_state_dict(state)


def test_lightning_refuses_a_sampler_that_it_would_not_resume_exactly(tmp_path):
    saver = lightning.pytorch.callbacks.ModelCheckpoint(every_n_train_steps=10)
    trainer(tmp_path, max_steps=15, callbacks=saver).fit(Module(), stateful(100, 2))
    (checkpoint,) = tmp_path.rglob("*.ckpt")
    with pytest.raises(ValueError, match="has not loaded"):
        trainer(tmp_path).fit(Module(), stateful(100, 2), ckpt_path=checkpoint)
    (module := Module()).configure_optimizers = lambda: torch.optim.SGD(module.parameters())
    with pytest.raises(ValueError, match="from 10 to 18 batches"):
        trainer(tmp_path).fit(module, stateful(100, 10), ckpt_path=checkpoint)


@pytest.mark.parametrize("grown", [40, 44, 100])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"num_workers": 2},
        {"num_workers": 2, "persistent_workers": True},
        {"num_workers": 2, "snapshot_every_n_steps": 3},
    ],
    ids=str,
)
def test_torchdata_resumes_a_state_from_after_the_end(options, grown):
    first = stateful(40, 4, **options)
    assert read(first) == list(range(40))
    second = stateful(grown, 4, first.state_dict(), **options)
    assert read(second) == list(range(40, grown))
    assert read(stateful(grown, 4, second.state_dict(), **options)) == []


def test_torchdata_replays_since_a_snapshot_only_in_the_same_size():
    options = {"num_workers": 2, "snapshot_every_n_steps": 3}
    first = stateful(100, 4, **options)
    read(first, 5)
    assert read(stateful(100, 4, first.state_dict(), **options)) == list(range(20, 100))
    with pytest.raises(ValueError, match="snapshot_every_n_steps"):
        read(stateful(100, 5, first.state_dict(), **options))


@pytest.mark.parametrize(("before", "after"), [(0, 2), (2, 0), (2, 1)])
def test_torchdata_refuses_other_workers_and_a_loader_takes_its_state(before, after):
    first = stateful(100, 4, num_workers=before, snapshot_every_n_steps=3)
    read(first, 5)
    with pytest.raises(ValueError, match="num_workers"):
        read(stateful(100, 4, first.state_dict(), num_workers=after))
    loader = rondel.torch.Loader(numbered(), 5, num_workers=after)
    loader.load_state_dict(first.state_dict())
    assert read(loader) == list(range(20, 100))


@pytest.mark.parametrize("kind", [DataLoader, StatefulDataLoader])
@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"batch_size": 8}, "batch_size is 8"),
        ({"batch_size": 8, "num_workers": 1}, "batch_size is 8"),
        ({"batch_size": 4, "num_workers": 2, "in_order": False}, "in_order"),
    ],
)
def test_a_loader_that_would_change_the_batches_is_refused(kind, options, name):
    with pytest.raises(ValueError, match=name):
        read(kind(numbered(), sampler=Sampler(numbered(), 4), **options))


@pytest.mark.parametrize("options", [{}, {"num_workers": 2, "persistent_workers": True}])
def test_a_loader_makes_one_pass_and_leaves_the_global_generator_alone(options):
    loader, before = rondel.torch.Loader(numbered(), 4, **options), torch.get_rng_state()
    assert read(loader, 3) + read(loader) == list(range(100))
    assert torch.equal(torch.get_rng_state(), before)
    with pytest.raises(ValueError, match="has made its pass"):
        read(loader)
    loader.load_state_dict(loader.state_dict())
    assert read(loader) == []


def descent():
    weight = torch.nn.Parameter(torch.zeros(()))
    return weight, torch.optim.SGD([weight], lr=1)


def test_a_pass_starts_after_the_latest_step():
    weight, optimizer = descent()
    loader = rondel.torch.Loader(numbered(), 4, optimizer=optimizer)
    (weight * next(iter(loader)).sum()).backward()
    for turns in loader:
        assert (loader.turn, loader.turns, loader.sources) == (turns[0], turns.tolist(), ["0"] * 4)
        (weight * turns.sum()).backward()
        optimizer.step()
        optimizer.zero_grad()
    assert -weight.item() == sum(range(100))


def test_a_step_that_the_scaler_skips_has_used_its_batch():
    (weight, optimizer), scaler = descent(), torch.amp.GradScaler("cpu")
    loader = rondel.torch.Loader(numbered(), 4, optimizer=optimizer)
    next(iter(loader))
    scaler.scale(weight * torch.inf).backward()
    scaler.step(optimizer)
    assert (weight.item(), loader.state_dict()["turn"]) == (0, 4)


def test_an_optimiser_that_never_steps_is_refused():
    loader = rondel.torch.Loader(numbered(), 4, optimizer=descent()[1])
    read(loader, 1)
    (other := descent()[1]).step()
    for call in (loader.state_dict, lambda: read(loader)):
        with pytest.raises(ValueError, match="never stepped"):
            call()
    del other


def test_a_distributed_checkpoint_keeps_a_whole_state(tmp_path):
    import torch.distributed.checkpoint as checkpoint

    def loader(tokens, **options):
        data = rondel.MixedDataset(
            [rondel.Packed([[tokens]] * 99, 1, isolate=False)], rondel.Mix([1]), **options
        )
        return {"loader": rondel.torch.Loader(data, 4)}

    next(iter((saved := loader(5, skip=[(1, 3)]))["loader"]))
    checkpoint.save(saved, checkpoint_id=tmp_path)
    checkpoint.load(same := loader(5, skip=[(1, 3), (8, 9)]), checkpoint_id=tmp_path)
    assert same["loader"].turn == 6
    for other, cause in [(loader(5), "skips"), (loader(6, skip=[(1, 3)]), "its tokens")]:
        with pytest.raises(ValueError, match=cause):
            checkpoint.load(other, checkpoint_id=tmp_path)


def test_a_state_of_the_last_release_loads():
    plan = (
        '{"version":1,"mix":{"version":1,"names":["0"],"phases":[{"start":"0","weights":["1"]}]},'
        '"sizes":["100"],"limits":["100"],"drain":false,"seed":null,"block":null,"length":null}'
    )
    loader = rondel.torch.Loader(numbered(), 4)
    loader.load_state_dict({"plan": plan, "turn": 12, "batches": 3})
    assert read(loader) == list(range(12, 100))


def misuse_ranks():
    early = Sampler(numbered(), 4)
    accelerator = Accelerator(cpu=True)
    with pytest.raises(ValueError, match="before init_process_group"):
        list(early)
    with pytest.raises(ValueError, match="prepare"):
        read(accelerator.prepare(DataLoader(numbered(), 4, sampler=Sampler(numbered(), 4))))
    with pytest.raises(ValueError, match="prepare"):
        read(accelerator.prepare(rondel.torch.Loader(numbered(), 4, rank=0, world_size=1)))

    with pytest.raises(ValueError, match="ranks have different data"):
        read(
            rondel.torch.Loader(
                rondel.MixedDataset([range(9)], rondel.Mix({"a": 1}), seed=dist.get_rank()), 1
            )
        )

    mesh = init_device_mesh("cpu", (2,), mesh_dim_names=("tp",))
    spread = torch.optim.SGD([distribute_tensor(torch.zeros(2), mesh)])
    with pytest.raises(ValueError, match="'tp'"):
        rondel.torch.Loader(numbered(), 4, optimizer=spread)
    with pytest.raises(ValueError, match="'rows'"):
        Sampler(numbered(), 4, group=init_device_mesh("cpu", (2, 1), mesh_dim_names=("rows", "x")))
    return [list(Sampler(numbered(8), 4, group=group)) for group in (mesh, dist.group.WORLD)]


def test_ranks_come_from_a_mesh_or_a_group_and_a_wrong_default_is_refused():
    (same, first), (again, second) = processes.run(2, misuse_ranks)
    assert same == again == sorted(first + second) == list(range(8))


def shares_of_meshes():
    def share(group=None):
        try:
            sampler = Sampler(numbered(), 4, group=group)
        except ValueError:
            return "refused"
        return sampler.rank, sampler.num_replicas

    def mesh(*names):
        return init_device_mesh("cpu", (2, 2), mesh_dim_names=names or None)

    hybrid = mesh("dp_replicate", "dp_shard")
    shares = [share(), share(hybrid), share(hybrid["dp_shard"])]
    named, titan = mesh("data", "model"), mesh("fsdp", "tp")
    return [*shares, share(), share(named), share(named["model"]), share(mesh()), share(titan)]


def test_a_mesh_gives_the_right_share_or_is_refused():
    for rank, shares in enumerate(processes.run(4, shares_of_meshes)):
        assert shares == [(rank, 4)] * 2 + ["refused"] * 2 + [(rank // 2, 2)] + ["refused"] * 3


def default_under_megatron():
    from megatron.core import parallel_state

    dist.init_process_group("gloo")
    parallel_state.initialize_model_parallel(tensor_model_parallel_size=2)
    with pytest.raises(ValueError, match="Megatron"):
        Sampler(numbered(), 4)
    return list(Sampler(numbered(8), 4, group=parallel_state.get_data_parallel_group()))


def test_tensor_parallel_ranks_of_megatron_read_the_same_turns():
    assert processes.run(2, default_under_megatron) == [list(range(8))] * 2


class Module(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.linear, self.seen = torch.nn.Linear(1, 1), []

    def training_step(self, turns):
        self.seen += turns.tolist()
        return self.linear.weight.sum()

    def validation_step(self, _):
        pass

    def val_dataloader(self):
        return DataLoader([0])

    def configure_optimizers(self):
        self.estimate = self.trainer.estimated_stepping_batches
        return torch.optim.SGD(self.parameters(), lr=0.1)


def trainer(folder, **options):
    options = {"max_epochs": 1, "logger": False, "accelerator": "cpu"} | options
    return lightning.Trainer(default_root_dir=folder, **options)


def fit(folder, batch=4, checkpoint=None, kind=Module, **options):
    plan, module = rondel.lightning.DataModule(numbered(), batch), kind()
    trainer(folder, **options).fit(module, plan, ckpt_path=checkpoint)
    return module


class Scheduled(Module):
    def configure_optimizers(self):
        optimizer = super().configure_optimizers()
        scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: 1 / (1 + step))
        return [optimizer], [{"scheduler": scheduler, "interval": "step"}]


def test_lightning_keeps_the_global_batch_beside_a_scheduler_that_counts_steps(tmp_path):
    fit(tmp_path, kind=Scheduled, max_steps=5)
    (checkpoint,) = tmp_path.rglob("*.ckpt")
    with pytest.raises(ValueError, match="took 4 turns and now takes 2"):
        fit(tmp_path, 2, checkpoint, Scheduled)
    assert fit(tmp_path, 2, checkpoint, Scheduled, accumulate_grad_batches=2).seen == list(
        range(20, 100)
    )


class Manual(Module):
    """Steps after every fifth batch, round Lightning's own count."""

    def __init__(self):
        super().__init__()
        self.automatic_optimization, self.pending = False, []

    def training_step(self, turns, number):
        self.pending += turns.tolist()
        if number % 5 == 4:
            self.optimizers(use_pl_optimizer=False).step()
            self.seen, self.pending = self.seen + self.pending, []
        self.trainer.should_stop = number == 6 and 0 in self.seen


def test_a_module_that_steps_by_itself_resumes_exactly(tmp_path):
    first = trainer(tmp_path)
    first.fit(module := Manual(), rondel.lightning.DataModule(numbered(), 4))
    first.save_checkpoint(tmp_path / "saved")
    assert len(module.seen) == 20
    assert module.seen + fit(tmp_path, 4, tmp_path / "saved", Manual).seen == list(range(100))


@pytest.mark.parametrize(
    "options",
    [
        {"callbacks": lightning.pytorch.callbacks.ModelCheckpoint(every_n_train_steps=5)},
        {"val_check_interval": 5},
        {"val_check_interval": 5, "max_epochs": -1},
    ],
)
def test_lightning_resumes_from_a_step_or_a_validation_and_knows_its_steps(options, tmp_path):
    first = fit(tmp_path, max_steps=5, **options)
    (checkpoint,) = tmp_path.rglob("*.ckpt")
    second = fit(tmp_path, 5, checkpoint, accumulate_grad_batches=3, val_check_interval=5)
    assert first.seen + second.seen == list(range(100))
    assert second.estimate == second.global_step == 11


@pytest.mark.parametrize("setting", ["max_epochs", "limit_train_batches", "overfit_batches"])
def test_lightning_refuses_what_would_repeat_or_leave_out_turns(setting, tmp_path):
    with pytest.raises(ValueError, match=setting):
        fit(tmp_path, **{setting: 2})
