import json
import os
import shutil
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file
from samples import generated_rows

from casper.training.pretrain import _Run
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
    step = _Run._step

    def dying(self, *arguments):
        if sum(self.done.values()) == steps_before_the_kill:
            raise KeyboardInterrupt
        return step(self, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(_Run, "_step", dying)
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


def test_two_processes_share_their_negatives(run, table, tiny_encoder, tmp_path):
    command = ["pretrain", table, "--encoder", tiny_encoder, "--masked-steps", 0, "--contrastive-steps", 3]
    assert run(*command, "--batch-size", 4, "--output", tmp_path / "one")[0] == 0
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1"]
    launch = [
        *launcher,
        "--nproc-per-node",
        2,
        "-m",
        "casper",
        *command,
        "--batch-size",
        2,
        "--output",
        tmp_path / "two",
    ]
    subprocess.run(
        list(map(str, launch)), env=os.environ | {"ACCELERATE_USE_CPU": "true"}, check=True, timeout=300
    )
    assert log_of(tmp_path / "two")[0]["loss"] == pytest.approx(log_of(tmp_path / "one")[0]["loss"], abs=2e-3)
