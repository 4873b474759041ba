"""Computes columns from the rows of a `datasets.Dataset`, on every core and through a cache."""

import hashlib
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from datasets import Dataset, Features, config
from loky import cpu_count

import casper
import dfg
from dfg.collection import collection_paused

_ROWS_PER_WORKER = 200
_ANALYSING_PACKAGES = ("detection", "encoder", "families", "sources", "training")


def add_columns(
    dataset: Dataset,
    compute: Callable[[Any], Any],
    columns: dict[str, Any],
    title: str,
    *,
    kept: Iterable[str] = (),
    cache_key: object = None,
) -> Dataset:
    """The new `columns` and the `kept` ones, computed on every core where the table is large enough to gain.

    Args:
        cache_key: All that `compute` depends on besides the sources and this code. With it, the result for
            a large table is kept in the cache of `datasets`.
    """
    shares = len(dataset) // _ROWS_PER_WORKER
    workers = min(cpu_count(), shares)
    features = {name: dataset.features[name] for name in kept} | columns
    cache_file = _cache_file(dataset, cache_key) if cache_key and shares else None
    return dataset.map(
        partial(_paused, compute),
        features=Features(features),
        remove_columns=[name for name in dataset.column_names if name not in features],
        num_proc=workers if workers > 1 else None,
        cache_file_name=cache_file,
        keep_in_memory=cache_file is None,
        # Left to itself, `datasets` would hash the function, and the model that it holds.
        new_fingerprint=Path(cache_file).stem if cache_file else uuid4().hex,
        desc=title,
    )


def _paused(compute: Callable[[Any], Any], row: Any) -> Any:
    with collection_paused():
        return compute(row)


def _cache_file(dataset: Dataset, key: object) -> str:
    digest = hashlib.sha256(f"{_code_digest()} {key!r}".encode())
    for row in dataset:
        digest.update(repr((row["contract"], [len(text) for text in row["texts"]], row["paths"])).encode())
        digest.update(b"".join(row["texts"]) + row["layout"].encode())
    folder = Path(config.HF_DATASETS_CACHE) / "casper"
    folder.mkdir(parents=True, exist_ok=True)
    return str(folder / f"{digest.hexdigest()[:32]}.arrow")


@cache
def _code_digest() -> str:
    """So that someone who changes the analysis never trains on what it gave before."""
    folders = [
        Path(dfg.__file__).parent,
        *(Path(casper.__file__).with_name(name) for name in _ANALYSING_PACKAGES),
    ]
    files = [path for folder in folders for path in sorted(folder.rglob("*.py"))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
