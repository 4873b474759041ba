"""Writes embeddings to a file, a row for each source."""

import json
import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from tqdm import tqdm

from casper.embedding.embedder import EmbedColumn
from casper.errors import InputError
from casper.reports.output import open_output
from casper.sources import Source
from dfg import SourceError

logger = logging.getLogger(__name__)

_SCHEMA = pa.schema({"id": pa.string(), "embedding": pa.list_(pa.float32()), "problem": pa.string()})


def write_embeddings(
    sources: Iterable[Source], embedder: EmbedColumn, path: Path, inputs: Iterable[Path]
) -> int:
    """Returns how many sources could not be read. Their embeddings are null, or NaN in an array."""
    suffix = path.suffix.lower()
    if suffix not in (".parquet", ".jsonl", ".npy"):
        raise InputError(f"--output must be a .parquet, .jsonl or .npy file, not {path}")
    with open_output(path, inputs) as stream:
        rows = [_row(source, embedder) for source in tqdm(sources, "Embedding", unit=" rows", disable=None)]
        read = [row["embedding"] for row in rows if row["problem"] is None]
        if not read:
            raise InputError(
                f"nothing could be embedded: {rows[0]['problem'] if rows else 'the data has no rows'}"
            )
        if suffix == ".parquet":
            pq.write_table(pa.Table.from_pylist(rows, _SCHEMA), stream.buffer)
        elif suffix == ".npy":
            missing = np.full_like(read[0], np.nan)
            np.save(
                stream.buffer, np.stack([missing if row["problem"] else row["embedding"] for row in rows])
            )
        else:
            stream.writelines(json.dumps(row, default=np.ndarray.tolist) + "\n" for row in rows)
    if unread := len(rows) - len(read):
        logger.warning("%d of %d sources could not be read, and have no embedding.", unread, len(rows))
    return unread


def _row(source: Source, embedder: EmbedColumn) -> dict[str, Any]:
    id_ = source.id.encode(errors="replace").decode()
    try:
        return {"id": id_, "embedding": embedder.embed(source), "problem": None}
    except SourceError as error:
        return {"id": id_, "embedding": None, "problem": str(error)}
