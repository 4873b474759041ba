"""Scanning and embedding, as whole processes and from Python."""

import json
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow.parquet as pq
from tabulation import print_table

from casper import Detector
from casper.sources import read_sources
from speed.measuring import Run, median_seconds, run_python, sample, sample_sources
from speed.peer import contracts_per_second

_EXAMPLES = Path(__file__).parents[2] / "examples"
_UNSEEN_ROWS = 1500


class _Report(NamedTuple):
    run: Run
    records: list[dict[str, Any]]


def scans(data: Path, scratch: Path) -> None:
    xblock = data / "xblock.parquet"
    tenth = _saved_sample(xblock, pq.read_metadata(xblock).num_rows // 10, scratch)
    # A shared machine's speed drifts, so the peer runs on both sides of the main scan, and its best counts.
    before, main = contracts_per_second("float32"), _report(scratch, xblock)
    exact, half = max(before, contracts_per_second("float32")), contracts_per_second("bfloat16")
    alone = _report(scratch, xblock, "--workers", "1")
    if main.records != alone.records:
        raise SystemExit("the results depend on the number of workers")
    unseen = _saved_sample(data / "unlabelled.parquet", _UNSEEN_ROWS, scratch)
    rows = []
    for name, (run, records) in {
        "XBlock": main,
        "XBlock, `--workers 1`": alone,
        "A tenth of XBlock": _report(scratch, tenth),
        "`modern`": _report(scratch, data / "modern.parquet"),
        "A sample of `unlabelled`": _report(scratch, unseen),
    }.items():
        rate, assessed = len(records) / run.seconds, sum(item["probability"] is not None for item in records)
        figures = (len(records), assessed, run.seconds, rate, rate / exact, rate / half, run.megabytes)
        rows.append([name, *(f"{item:,.0f}" for item in figures)])
    print(f"The peer does {exact:.2f} contracts a second in float32, and {half:.2f} in bf16.\n")
    measures = ["Rows", "Assessed", "Seconds", "A second", "Times the peer", "In bf16", "Peak MB"]
    print_table(["`casper scan`", *measures], rows)
    print(f"Two workers are {alone.run.seconds / main.run.seconds:.2f} times as fast as one.", end=" ")
    print(f"Two separate scans at once gain {_gain_of_two_cores(tenth):.2f} times.\n")


def _report(scratch: Path, *arguments: object) -> _Report:
    run = _scan(*arguments, "--output", scratch / "report.jsonl")
    return _Report(run, list(map(json.loads, (scratch / "report.jsonl").read_bytes().splitlines())))


def _gain_of_two_cores(table: Path) -> float:
    """Two separate scans at once, against one: the most that two workers could gain on this machine."""
    scan = partial(_scan, table, "--workers", "1")
    alone = scan().seconds
    with ThreadPoolExecutor() as threads:
        together = [run.result().seconds for run in [threads.submit(scan), threads.submit(scan)]]
    return (alone + scan().seconds) / statistics.mean(together)


def cold_start(data: Path, scratch: Path) -> None:
    [source] = sample_sources(data / "unlabelled.parquet", 1)
    (scratch / "one.sol").write_text(source, encoding="utf-8")
    in_python = f"import casper; casper.Detector.load().scan(open({str(scratch / 'one.sol')!r}).read())"
    runs = {
        "`from transformers import RobertaModel`": lambda: run_python(
            "-c", "from transformers import RobertaModel"
        ),
        "`casper scan`, one real file": lambda: _scan(scratch / "one.sol"),
        "`casper scan`, one Ponzi": lambda: _scan(_EXAMPLES / "doubler.sol"),
        "`Detector.load().scan`": lambda: run_python("-c", in_python),
        "`casper dfg`": lambda: run_python("-m", "casper", "dfg", scratch / "one.sol"),
        "`casper augment`": lambda: run_python(
            "-m", "casper", "augment", scratch / "one.sol", "--level", "strong"
        ),
    }
    seconds = {name: statistics.median(run().seconds for _ in range(5)) for name, run in runs.items()}
    peer = next(iter(seconds.values()))
    rows = ([name, f"{taken:.2f}", f"{taken / peer:.2f}"] for name, taken in seconds.items())
    print_table(["From a cold start", "Seconds", "Share of the first"], rows)


def python_calls(data: Path, scratch: Path) -> None:
    table = _saved_sample(data / "xblock.parquet", 500, scratch)
    texts, rows = pq.read_table(table)["source"].to_pylist(), []
    for name, call in {
        "`scan`, in a loop": lambda detector: list(map(detector.scan, texts)),
        "`scan_all(workers=2)`": lambda detector: list(detector.scan_all(read_sources([table]), 2)),
    }.items():
        detector, start = Detector.load(), time.perf_counter()
        call(detector)
        rows.append([name, f"{len(texts) / (time.perf_counter() - start):,.0f}"])
    print(f"`Detector.load()` takes {1000 * median_seconds(Detector.load, 5):.0f} ms.\n")
    print_table([f"Python, {len(texts)} XBlock contracts", "A second"], rows)


def embedding(data: Path, scratch: Path) -> None:
    rows = []
    for count in (300, 3000):
        table = _saved_sample(data / "xblock.parquet", count, scratch)
        run = run_python("-m", "casper", "embed", table, "--output", scratch / "out.parquet", statuses=(0, 2))
        rows.append([f"{count:,}", f"{count / run.seconds:,.0f}", f"{run.megabytes:,.0f}"])
    print_table(["`casper embed`, XBlock rows", "A second", "Peak MB"], rows)


def _scan(*arguments: object) -> Run:
    return run_python("-m", "casper", "scan", *arguments, statuses=(0, 1, 2))


def _saved_sample(table: Path, count: int, scratch: Path) -> Path:
    pq.write_table(sample(table, count), path := scratch / f"{count}-{table.name}")
    return path
