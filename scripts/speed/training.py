"""The N³ loss beside an explicit solve, and how long pre-training waits for its data."""

import itertools
import re
import time
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from tabulation import print_table

from speed.measuring import median_seconds, run_python, sample

_SIZE, _LARGE, _WIDTH, _TEMPERATURE = 64, 256, 128, 0.05
_SOLVED = 12  # the loop is timed on this many contracts, and scaled by the number of triples
_AT_LARGE_SIZE = f"""
import torch
from casper.training.loss import TripleContrastiveLoss
for _ in range(10):
    TripleContrastiveLoss()(*torch.randn(3, {_LARGE}, {_WIDTH}, requires_grad=True)).backward()
"""
_STAGE = re.compile(r"The (\w+) stage took ([\d.]+) s, and waited for data ([\d.]+) s")
_STEPS = {"masked": 150, "contrastive": 30}


def triple_loss(data: Path, scratch: Path) -> None:
    import torch

    from casper.training.loss import TripleContrastiveLoss

    views = torch.randn(3, _SIZE, _WIDTH, requires_grad=True)
    ours = median_seconds(lambda: TripleContrastiveLoss(_TEMPERATURE)(*views).backward(), 21)
    start = time.perf_counter()
    _solved_one_by_one(views[:, :_SOLVED]).backward()
    theirs = (time.perf_counter() - start) * (_SIZE / _SOLVED) ** 3
    megabytes = run_python("-c", _AT_LARGE_SIZE).megabytes
    rows = [
        [f"A solve for each triple, N = {_SIZE}", f"{theirs:.0f} s"],
        [f"Ours, N = {_SIZE}", f"{1000 * ours:.1f} ms, {theirs / ours:,.0f} times as fast"],
        [f"Ours, N = {_LARGE}", f"{megabytes:,.0f} MB for the whole process"],
    ]
    print_table(["The loss, forward and backward", ""], rows)


def _solved_one_by_one(views: Any) -> Any:
    import torch

    def similarity(*vectors: Any) -> Any:
        stacked = torch.stack(vectors)
        return torch.linalg.solve(stacked @ stacked.T, torch.ones(3)).sum().rsqrt()

    triples = itertools.product(*torch.nn.functional.normalize(views, dim=2))
    cube = torch.stack(list(itertools.starmap(similarity, triples))) / _TEMPERATURE
    return cube.logsumexp(0) - cube[:: _SOLVED**2 + _SOLVED + 1].mean()


def waiting_for_data(data: Path, scratch: Path) -> None:
    pq.write_table(sample(data / "unlabelled.parquet", 600), table := scratch / "corpus.parquet")
    steps = [part for stage, count in _STEPS.items() for part in (f"--{stage}-steps", count)]
    command = ["-m", "casper", "pretrain", table, "--output", scratch / "encoder", *steps]
    rows = [
        [stage, f"{float(taken) / _STEPS[stage]:.2f}", f"{float(waited) / float(taken):.1%}"]
        for stage, taken, waited in _STAGE.findall(run_python(*command, HF_DATASETS_CACHE=str(scratch)).log)
    ]
    print_table(["`casper pretrain`", "Seconds a step", "Waiting for data"], rows)
