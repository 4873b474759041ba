import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest
import torch
from safetensors.torch import load_file
from samples import generated_rows

from casper.cli.main import main
from casper.encoder.model import GraphEncoder
from casper.encoder.settings import InputSettings
from casper.sources import Source
from casper.training import columns, corpus
from casper.training.batches import ViewBatches
from casper.training.checkpoint import CHECKPOINT
from casper.training.corpus import analyse_corpus
from casper.training.run import Run
from casper.training.settings import PretrainSettings


def log_of(folder):
    return [json.loads(line) for line in (folder / "log.jsonl").read_text().splitlines()]


def test_both_stages_are_logged_and_the_first_learns(tiny_encoder):
    masked = [line for line in log_of(tiny_encoder) if line["stage"] == "masked"]
    last = log_of(tiny_encoder)[-1]
    assert masked[-1]["step"] == 40
    assert masked[-1]["loss"] < masked[0]["loss"] - 0.5
    assert (last["stage"], last["step"]) == ("contrastive", 6)
    assert 0 <= last["retrieval_accuracy"] <= 1


@pytest.mark.parametrize("steps_before_the_kill", [2, 22, 45])
def test_a_killed_run_resumes_to_the_same_weights(
    steps_before_the_kill, run, pretrain_command, tiny_encoder, tmp_path, monkeypatch
):
    step = Run._step

    def dying(self, *arguments):
        if sum(self.done.values()) == steps_before_the_kill:
            raise KeyboardInterrupt
        return step(self, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Run, "_step", dying)
        assert run(*pretrain_command, "--output", tmp_path)[0] == 2
    assert not (tmp_path / "casper.json").exists()
    assert run(*pretrain_command, "--output", tmp_path, "--resume")[0] == 0
    for name in ("model.safetensors", "heads.safetensors"):
        torch.testing.assert_close(
            load_file(tmp_path / name), load_file(tiny_encoder / name), rtol=0, atol=1e-6
        )
    assert log_of(tmp_path) == log_of(tiny_encoder)


def test_another_run_is_never_overwritten(run, pretrain_command, tiny_encoder, write_rows, tmp_path):
    folder = shutil.copytree(tiny_encoder, tmp_path / "run")
    other_data = ["pretrain", write_rows(generated_rows(6, start=50)), *pretrain_command[2:], "--resume"]
    for command, cause in [
        (pretrain_command, "--resume"),
        ([*pretrain_command, "--resume", "--seed", 1], "seed 0"),
        (other_data, "other data"),
    ]:
        status, _, errors = run(*command, "--output", folder)
        assert status == 2
        assert cause in errors
    assert all(path.read_bytes() == (tiny_encoder / path.name).read_bytes() for path in folder.iterdir())


def test_going_on_from_an_encoder_with_a_cap(run, table, tiny_encoder, tmp_path):
    assert run("pretrain", table, "--encoder", tiny_encoder, "--max-steps", 3, "--output", tmp_path)[0] == 0
    assert [(line["stage"], line["step"]) for line in log_of(tmp_path)] == [("masked", 2), ("contrastive", 1)]
    assert log_of(tmp_path)[0]["loss"] < log_of(tiny_encoder)[0]["loss"]


@pytest.mark.parametrize(
    ("cap", "expected"), [(None, (90, 10)), (500, (90, 10)), (50, (45, 5)), (2, (1, 1)), (1, (1, 0))]
)
def test_max_steps_caps_both_stages(cap, expected):
    assert (
        tuple(PretrainSettings(masked_steps=90, contrastive_steps=10).planned_steps(cap).values()) == expected
    )


def test_clones_are_one_contract(run, write_rows, tmp_path):
    source = generated_rows(1)[0]["source"]
    rows = write_rows([{"source": source}, {"source": source.replace("pot", "sum")}])
    status, _, errors = run("pretrain", rows, "--output", tmp_path)
    assert status == 2
    assert "at least 2 different contracts" in errors


def test_a_spawned_worker_makes_the_same_views(tiny_encoder):
    """As a `DataLoader`'s workers are started on macOS and Windows."""
    builder = GraphEncoder.load(tiny_encoder, text="source").builder
    rows = analyse_corpus([Source("", {"": row["source"]}) for row in generated_rows(4)], builder.settings)
    views = ViewBatches(rows, builder, PretrainSettings(), processes=1)
    with ProcessPoolExecutor(1, get_context("spawn")) as worker:
        assert worker.submit(views.__getitem__, 3).result() == views[3] != views[4]


def test_a_full_gpu_is_told_what_to_lower(run, pretrain_command, tmp_path, monkeypatch):
    def full(*arguments):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(GraphEncoder, "forward", full)
    status, _, errors = run(*pretrain_command, "--output", tmp_path)
    assert (status, "lower --masked-slots" in errors) == (2, True)


def launch(processes, *arguments):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1"]
    command = [*launcher, "--nproc-per-node", processes, "-m", "casper", *arguments]
    subprocess.run(
        list(map(str, command)), env=os.environ | {"ACCELERATE_USE_CPU": "true"}, check=True, timeout=300
    )


def first_gradients(folder):
    """After one step, Adam's first moment is a tenth of the gradient."""
    stored = load_file(folder / CHECKPOINT)
    return 10 * torch.cat([stored[key].ravel() for key in sorted(stored) if key.endswith("/exp_avg")])


def gradient_gap(folder, reference):
    return (first_gradients(folder) - first_gradients(reference)).norm() / first_gradients(reference).norm()


@pytest.fixture(scope="module")
def one_step(table, tiny_encoder, tmp_path_factory):
    """A contrastive step whose gradient is too small to be clipped, and the folder that it gives."""
    command = ["pretrain", table, "--encoder", tiny_encoder, "--masked-steps", 0, "--contrastive-steps", 1]
    folder = tmp_path_factory.mktemp("step")
    assert main(list(map(str, [*command, "--batch-size", 4, "--output", folder]))) == 0
    assert 1e-4 < first_gradients(folder).norm() < 0.9
    return command, folder


def test_two_processes_give_the_loss_and_gradients_of_one(one_step, run, tmp_path):
    command, alone = one_step
    launch(2, *command, "--batch-size", 2, "--output", tmp_path)
    assert log_of(tmp_path)[0]["loss"] == pytest.approx(log_of(alone)[0]["loss"], abs=2e-4)
    assert gradient_gap(tmp_path, alone) < 0.01
    assert "2 processes" in run(*command, "--batch-size", 2, "--output", tmp_path, "--resume")[2]


@pytest.mark.filterwarnings("error:.*checkpointing_enable:FutureWarning")
def test_checkpointing_keeps_the_gradients_and_a_tracker_gets_the_log(one_step, run, tmp_path):
    command, plain = one_step
    options = ["--batch-size", 4, "--gradient-checkpointing", "--log-with", "tensorboard"]
    assert run(*command, *options, "--output", tmp_path)[0] == 0
    assert gradient_gap(tmp_path, plain) < 1e-4
    assert any(b"contrastive/loss" in path.read_bytes() for path in tmp_path.rglob("events.*"))


def test_mixed_precision_from_a_config_file(one_step, tmp_path):
    command, exact = one_step
    (tmp_path / "run.toml").write_text('mixed-precision = "bf16"\nbatch_size = 4\ntemperature = 9\n')
    arguments = [*command, "--config", tmp_path / "run.toml", "--output", tmp_path / "run"]
    subprocess.run([sys.executable, "-m", "casper", *map(str, arguments)], check=True, timeout=300)
    assert log_of(tmp_path / "run")[0]["loss"] == pytest.approx(log_of(exact)[0]["loss"], abs=0.01)
    assert gradient_gap(tmp_path / "run", exact) > 1e-4


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("speed = 3", "unknown setting speed"),
        ("layers = 'two'", "type int"),
        ("layers: 2", "not a TOML"),
        ("log_with = 'nothing'", "tracker"),
    ],
)
def test_a_bad_config_is_refused(config, cause, run, table, tmp_path):
    (tmp_path / "run.toml").write_text(config)
    status, _, errors = run(
        "pretrain", table, "--config", tmp_path / "run.toml", "--output", tmp_path / "run"
    )
    assert (status, cause in errors, (tmp_path / "run").exists()) == (2, True, False)


@pytest.mark.parametrize("damage", ["cut", "foreign"])
def test_a_bad_checkpoint_is_refused_and_kept(damage, run, pretrain_command, tiny_encoder, tmp_path):
    folder = shutil.copytree(tiny_encoder, tmp_path / "run")
    whole = (folder / (CHECKPOINT if damage == "cut" else "model.safetensors")).read_bytes()
    (folder / CHECKPOINT).write_bytes(whole[:-100] if damage == "cut" else whole)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    status, _, errors = run(*pretrain_command, "--output", folder, "--resume")
    assert (status, CHECKPOINT in errors) == (2, True)
    assert before == {path: path.read_bytes() for path in folder.iterdir()}


def test_the_analysis_of_a_large_table_is_cached(monkeypatch):
    monkeypatch.setattr(columns, "_ROWS_PER_WORKER", 4)
    sources = [Source("", {"": row["source"]}) for row in generated_rows(5)]
    first = analyse_corpus(sources, InputSettings())
    monkeypatch.setattr(corpus, "find_candidates", None)
    assert analyse_corpus(sources, InputSettings()).to_dict() == first.to_dict()
    for changed in ((sources[::-1], InputSettings()), (sources, InputSettings(text="source"))):
        with pytest.raises(TypeError):
            analyse_corpus(*changed)
