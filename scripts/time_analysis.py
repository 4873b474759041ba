"""Times the analysis and the augmentations on a seeded sample, and on the longest source of a table.

Usage: python scripts/time_analysis.py TABLE.parquet
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random

import pyarrow.parquet as pq

import dfg
from solidity_aug import LEVELS, augment

_SAMPLE = 200
_TIMED: dict[str, Callable[[str], object]] = {
    "dfg.extract": dfg.extract,
    "dfg.value_flow": dfg.value_flow,
    **{f"augment, {level}": partial(augment, level=level) for level in LEVELS},
}


def milliseconds_each(function: Callable[[str], object], sources: list[str]) -> float:
    start = time.perf_counter()
    for source in sources:
        function(source)
    return 1000 * (time.perf_counter() - start) / len(sources)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    sources = pq.read_table(parser.parse_args().table, columns=["source"])["source"].to_pylist()
    sample, longest = Random(1).sample(sources, min(_SAMPLE, len(sources))), max(sources, key=len)
    mean_length = sum(map(len, sample)) // len(sample)
    print(f"| Call | Mean source, {mean_length:,} characters | Longest, {len(longest):,} |\n|---|---|---|")
    for name, function in _TIMED.items():
        times = [f"{milliseconds_each(function, part):,.0f} ms" for part in (sample, [longest])]
        print(f"| {name} | {' | '.join(times)} |")
