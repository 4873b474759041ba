"""A run's state in one safetensors file, replaced whole, so that a kill never leaves half of it."""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from casper.encoder.folder import check_stamp, reading, stamp
from casper.errors import InputError

CHECKPOINT = "checkpoint.safetensors"


def save_checkpoint(
    folder: Path, model: torch.nn.Module, optimizer: torch.optim.Optimizer, run: dict[str, Any]
) -> None:
    tensors = {f"model/{name}": tensor for name, tensor in model.state_dict().items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{index}/{name}": tensor for name, tensor in state.items()}
    partial = folder / f"{CHECKPOINT}.partial"
    save_file(tensors, partial, metadata={"run": json.dumps({**stamp("checkpoint"), **run})})
    partial.replace(folder / CHECKPOINT)


def read_run(folder: Path) -> dict[str, Any]:
    """What `save_checkpoint` was given as `run`."""
    path = folder / CHECKPOINT
    with reading(path), safe_open(path, "pt") as file:
        if "run" not in (file.metadata() or {}):
            raise InputError(f"{path} is not a checkpoint of `casper pretrain`; choose another --output")
        run = json.loads(file.metadata()["run"])
        check_stamp(run, "checkpoint", path)
        return run


def restore_checkpoint(folder: Path, model: torch.nn.Module, optimizer: torch.optim.Optimizer) -> None:
    weights = {}
    states: dict[int, dict[str, torch.Tensor]] = {}
    with reading(folder / CHECKPOINT):
        for key, tensor in load_file(folder / CHECKPOINT).items():
            match key.split("/"):
                case ["model", name]:
                    weights[name] = tensor
                case ["optimizer", index, name]:
                    states.setdefault(int(index), {})[name] = tensor
        model.load_state_dict(weights)
        optimizer.load_state_dict({**optimizer.state_dict(), "state": states})
