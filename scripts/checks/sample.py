"""Draws the real files that the checks run on."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import pyarrow.parquet as pq

from checks.compiler import SERIES, Build, Compiler
from dfg.dialects import newest_series
from dfg.text import SourceText, decode


class Case(NamedTuple):
    id: str
    source: str
    series: int
    build: Build


def rows(table: Path) -> Iterator[dict[str, Any]]:
    for batch in pq.ParquetFile(table).iter_batches(256):
        yield from batch.to_pylist()


def series_of(source: str) -> int:
    return max(newest_series(SourceText("", source).code) or 0, min(SERIES))


def read_case(path: Path, compiler: Compiler) -> Case:
    source = decode(path.read_bytes())
    build = compiler.build(source, series := series_of(source))
    if build.error:
        raise SystemExit(f"{path} does not compile: {build.error}")
    return Case(str(path), source, series, build)


def draw(data: Path, count: int, seed: int, compiler: Compiler, *, development: bool) -> Iterator[Case]:
    """Files that compile, as many of each series. A quarter of all files is set aside for `development`."""
    by_series = defaultdict(list)
    for row in rows(data / "unlabelled.parquet"):
        if (zlib.crc32(row["id"].encode()) % 4 == 0) == development:
            by_series[series_of(row["source"])].append((row["id"], row["source"]))
    wanted = count
    # The rarest series goes first, so that the others make up for what it lacks.
    for done, series in enumerate(sorted(SERIES, key=lambda series: len(by_series[series]))):
        Random(seed).shuffle(by_series[series])
        share = range(wanted // (len(SERIES) - done))
        for _, case in zip(share, _compiling(by_series[series], series, compiler), strict=False):
            wanted -= 1
            yield case


def _compiling(files: Iterable[tuple[str, str]], series: int, compiler: Compiler) -> Iterator[Case]:
    for name, source in files:
        build = compiler.build(source, series)
        if build.contracts:
            yield Case(name, source, series, build)
