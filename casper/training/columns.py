"""Sources as a `datasets.Dataset`, and the columns that are computed from them."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

from datasets import Dataset, Features, List, Value, config
from loky import cpu_count

import casper
import dfg
from casper.encoder.passages import Passage
from casper.sources import Source
from dfg.text import decode, encode

PASSAGES = List({name: List(Value("string" if name == "tokens" else "int32")) for name in Passage._fields})
# Bytes, because Arrow's strings cannot hold the stray bytes that real files have.
_SOURCE = {
    "paths": List(Value("binary")),
    "texts": List(Value("large_binary")),
    "contract": Value("binary"),
    "layout": Value("string"),
}
_ROWS_PER_WORKER = 200
_ANALYSING_PACKAGES = ("detection", "encoder", "families", "sources", "training")


def to_dataset(sources: Iterable[Source]) -> Dataset:
    rows = [
        {
            "paths": [encode(path) for path in source.files],
            "texts": [encode(text) for text in source.files.values()],
            "contract": encode(source.contract or ""),
            "layout": _layout(source),
        }
        for source in sources
    ]
    return Dataset.from_list(rows, features=Features(_SOURCE))


def to_source(row: Mapping[str, Any]) -> Source:
    files = {decode(path): decode(text) for path, text in zip(row["paths"], row["texts"], strict=True)}
    has_main_file, links = json.loads(row["layout"]) if row["layout"] else (True, [])
    return Source(
        "",
        files,
        decode(row["contract"]) or None,
        problem=None if files else "it was not read",
        has_main_file=has_main_file,
        links={tuple(key): path for key, path in links},
    )


def _layout(source: Source) -> str:
    """How the files of a project or download fit together. A lone file needs nothing."""
    is_plain = source.has_main_file and not source.links
    return "" if is_plain else json.dumps([source.has_main_file, list(source.links.items())])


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
        compute,
        features=Features(features),
        remove_columns=[name for name in dataset.column_names if name not in features],
        num_proc=workers if workers > 1 else None,
        cache_file_name=cache_file,
        keep_in_memory=cache_file is None,
        # Left to itself, `datasets` would hash the function, and the model that it holds.
        new_fingerprint=Path(cache_file).stem if cache_file else uuid4().hex,
        desc=title,
    )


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
