"""Times calls and commands, and draws the samples that they run on."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import NamedTuple

import psutil
import pyarrow as pa
import pyarrow.parquet as pq

_SEED = 2027
_SECONDS_BETWEEN_LOOKS = 0.2


class Run(NamedTuple):
    """`megabytes` is the most that a command and its workers held together."""

    seconds: float
    megabytes: float
    log: str


def run_python(*arguments: object, statuses: tuple[int, ...] = (0,), **environment: str) -> Run:
    command, peak = [sys.executable, *map(str, arguments)], 0
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=log, env=os.environ | environment)
        while (status := _status(process)) is None:
            with suppress(psutil.Error):  # a worker may end meanwhile
                peak = max(peak, sum(item.memory_info().rss for item in (process, *process.children())))
        seconds = time.perf_counter() - start
        log.seek(0)
        if status not in statuses:
            raise SystemExit(f"{' '.join(command)} ended with {status}:\n{log.read()}")
        return Run(seconds, peak / 2**20, log.read())


def _status(process: psutil.Popen) -> int | None:
    try:
        return process.wait(_SECONDS_BETWEEN_LOOKS)
    except psutil.TimeoutExpired:
        return None


def median_seconds(call: Callable[[], object], repeats: int) -> float:
    return statistics.median(timeit.repeat(call, "import gc; gc.enable()", number=1, repeat=repeats))


def sample(table: Path, count: int) -> pa.Table:
    rows = pq.read_table(table, columns=["id", "source"])
    return rows.take(Random(_SEED).sample(range(len(rows)), min(count, len(rows))))


def sample_sources(table: Path, count: int) -> list[str]:
    return sample(table, count)["source"].to_pylist()
