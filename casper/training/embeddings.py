"""Embeds analysed rows. Each row gets its contracts' embeddings, as float32 bytes."""

from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from datasets import Dataset, List, Value
from tqdm import tqdm

from casper.encoder.export import export_encoder
from casper.encoder.inputs import Window, WindowBuilder
from casper.encoder.model import GraphEncoder, inference_device
from casper.encoder.runtime import ExportedEncoder
from casper.training.columns import add_columns
from casper.training.rows import to_passages

_ROWS_PER_BATCH = 64


def embed_rows(rows: Dataset, encoder: GraphEncoder) -> Iterable[list[bytes]]:
    passages, device = rows.select_columns("passages"), inference_device()
    if device == "cpu":
        return embed_as_scan(passages, encoder)
    return embed_in_batches(passages, deepcopy(encoder).to(device))  # the caller's stays where it is


def embed_as_scan(rows: Dataset, encoder: GraphEncoder) -> Iterable[list[bytes]]:
    """With the encoder's export, on every core."""
    with TemporaryDirectory() as folder:
        export_encoder(encoder, Path(folder))
        embedder, columns = _Exported(encoder.builder, Path(folder)), {"embeddings": List(Value("binary"))}
        return add_columns(rows, embedder, columns, "Embedding")["embeddings"]


def embed_in_batches(rows: Dataset, encoder: GraphEncoder) -> Iterator[list[bytes]]:
    """With torch, on the encoder's device."""
    for start in tqdm(range(0, len(rows), _ROWS_PER_BATCH), "Embedding", disable=None):
        batch = [_windows(encoder.builder, row) for row in rows[start : start + _ROWS_PER_BATCH]["passages"]]
        found = iter(encoder.embed_frozen([contract for row in batch for contract in row]))
        yield from ([next(found).tobytes() for _ in row] for row in batch)


def _windows(builder: WindowBuilder, contracts: list[list[dict[str, Any]]]) -> list[list[Window]]:
    return [builder.windows(to_passages(parts)) for parts in contracts]


class _Exported:
    def __init__(self, builder: WindowBuilder, export: Path) -> None:
        self._builder = builder
        self._export = export

    @cached_property
    def _encoder(self) -> ExportedEncoder:  # opened in the worker, since a session cannot be sent to one
        return ExportedEncoder(self._export)

    def __call__(self, row: Mapping[str, Any]) -> dict[str, Any]:
        contracts = _windows(self._builder, row["passages"])
        return {"embeddings": [self._encoder.embed(windows).tobytes() for windows in contracts]}
