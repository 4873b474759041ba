"""Times calls and commands, and draws the samples that they run on."""

import os
import statistics
import subprocess
import sys
import threading
import time
import timeit
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path
from random import Random
from typing import NamedTuple

import psutil
import pyarrow as pa
import pyarrow.parquet as pq

_SEED = 2027
_SECONDS_BETWEEN_LOOKS = 0.1


class Run(NamedTuple):
    """`megabytes` is the most that a command and its workers held together."""

    seconds: float
    megabytes: float
    log: str


def run_python(*arguments: object, statuses: tuple[int, ...] = (0,), **environment: str) -> Run:
    command, ended = [sys.executable, *map(str, arguments)], threading.Event()
    with ThreadPoolExecutor(1) as watcher:
        start = time.perf_counter()
        streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        process = psutil.Popen(command, **streams, text=True, env=os.environ | environment)
        peak = watcher.submit(_peak_bytes, process, ended)
        try:
            log, seconds = process.communicate()[1], time.perf_counter() - start
        finally:
            ended.set()
    if process.returncode not in statuses:
        raise SystemExit(f"{' '.join(command)} ended with {process.returncode}:\n{log}")
    return Run(seconds, peak.result() / 2**20, log)


def _peak_bytes(process: psutil.Process, ended: threading.Event) -> int:
    peak, looks, family = 0, count(), [process]
    while not ended.wait(_SECONDS_BETWEEN_LOOKS):
        with suppress(psutil.Error):  # a worker may end meanwhile
            if next(looks) % 10 == 0:  # finding the children is slow enough to disturb the timing
                family = [process, *process.children()]
            peak = max(peak, sum(item.memory_info().rss for item in family))
    return peak


def median_seconds(call: Callable[[], object], repeats: int) -> float:
    return statistics.median(timeit.repeat(call, "import gc; gc.enable()", number=1, repeat=repeats))


def sample(table: Path, size: int) -> pa.Table:
    rows = pq.read_table(table, columns=["id", "source"])
    return rows.take(Random(_SEED).sample(range(len(rows)), min(size, len(rows))))


def sample_sources(table: Path, size: int) -> list[str]:
    return sample(table, size)["source"].to_pylist()
