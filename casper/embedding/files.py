"""Writes embeddings to a file as they come, a row for each source."""

import json
import logging
import shutil
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from tqdm import tqdm

from casper.embedding.embedder import Embedder
from casper.errors import InputError
from casper.output import open_output
from casper.sources import Source

logger = logging.getLogger(__name__)

_SCHEMA = pa.schema({"id": pa.string(), "embedding": pa.list_(pa.float32()), "problem": pa.string()})
_ROWS_PER_GROUP = 4096

_Rows = Iterator[dict[str, Any]]


def write_embeddings(
    sources: Iterable[Source], embedder: Embedder, path: Path, inputs: Iterable[Path], workers: int | None
) -> int:
    """Returns how many sources could not be read. Their embeddings are null, or NaN in an array."""
    if (write := _WRITERS.get(path.suffix.lower())) is None:
        raise InputError(f"--output must be a .parquet, .jsonl or .npy file, not {path}")
    read, unread, problem = 0, 0, ""

    def rows() -> _Rows:
        nonlocal read, unread, problem
        for row in embedder.embed_all(tqdm(sources, "Embedding", unit=" rows", disable=None), workers):
            read, unread = read + (not row.problem), unread + bool(row.problem)
            problem = problem or row.problem or ""
            yield row._asdict()

    with open_output(path, inputs) as stream:
        write(rows(), stream.buffer, embedder.size)
        if not read:
            raise InputError(
                f"nothing could be embedded: {problem or 'the data has no rows; give other data'}"
            )
    if unread:
        logger.warning("%d of %d sources have no embedding; `casper scan` says why.", unread, read + unread)
    return unread


def _write_parquet(rows: _Rows, file: IO[bytes], size: int) -> None:
    with pq.ParquetWriter(file, _SCHEMA) as writer:
        while group := list(islice(rows, _ROWS_PER_GROUP)):
            writer.write_table(pa.Table.from_pylist(group, _SCHEMA))


def _write_jsonl(rows: _Rows, file: IO[bytes], size: int) -> None:
    file.writelines(json.dumps(row, default=np.ndarray.tolist).encode() + b"\n" for row in rows)


def _write_array(rows: _Rows, file: IO[bytes], size: int) -> None:
    missing = np.full(size, np.nan, np.float32)
    with TemporaryFile() as body:  # the header must give the number of rows
        body.writelines((missing if row["problem"] else row["embedding"]).tobytes() for row in rows)
        header = {
            "descr": missing.dtype.str,
            "fortran_order": False,
            "shape": (body.tell() // missing.nbytes, size),
        }
        np.lib.format.write_array_header_1_0(file, header)
        body.seek(0)
        shutil.copyfileobj(body, file)


_WRITERS = {".parquet": _write_parquet, ".jsonl": _write_jsonl, ".npy": _write_array}
