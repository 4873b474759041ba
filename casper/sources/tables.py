"""Reads tables of contracts: Parquet, CSV and JSON Lines. Rows are streamed."""

import csv
import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from casper.errors import InputError
from casper.sources.source import Source

_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 50

Row = Mapping[str, object] | str
"""A row's cells by column, or why it could not be read."""


def is_table(path: Path) -> bool:
    return path.suffix.lower() in _READERS


def read_table(path: Path) -> Iterator[Source]:
    """A source for each row, in order. A table with no `source` column or no rows is refused at once."""
    sources = _sources(path)
    first = next(sources, None)
    if first is None:
        raise InputError(f"{path} has no rows")
    return chain([first], sources)


def _sources(path: Path) -> Iterator[Source]:
    for number, row in enumerate(_READERS[path.suffix.lower()](path), 1):
        if isinstance(row, str):
            yield Source(f"{path}:{number}", problem=row)
            continue
        cells = {_column(name): value for name, value in row.items()}
        text = cells.pop("source", None)
        id_ = _text(cells.get("id")) or f"{path}:{number}"
        contract, network = _text(cells.get("contract")), _text(cells.get("chain"))
        if isinstance(text, str):
            yield Source(id_, {id_: text}, contract, network, columns=cells)
        else:
            yield Source(id_, {}, contract, network, "the row's `source` holds no text", columns=cells)


def _column(name: str) -> str:
    return name.strip().lower()


def _text(cell: object) -> str | None:
    return None if cell is None else str(cell).strip() or None


def _check_columns(path: Path, names: Iterable[str]) -> None:
    columns = [_column(name) for name in names]
    if "source" not in columns:
        raise InputError(f"{path} has no `source` column; its columns are: {', '.join(columns)[:200]}")
    for name in ("id", "source", "label"):
        if columns.count(name) > 1:
            raise InputError(f"{path} has more than one `{name}` column")


def _open_text(path: Path) -> TextIO:
    return path.open(encoding="utf-8-sig", errors="surrogateescape", newline="")


def _parquet_rows(path: Path) -> Iterator[Row]:
    import pyarrow.parquet  # slow to import, and a scan of files does not need it

    try:
        table = pyarrow.parquet.ParquetFile(path)
        _check_columns(path, table.schema_arrow.names)
        for batch in table.iter_batches(batch_size=256):
            yield from batch.to_pylist()
    except pyarrow.ArrowException as error:
        raise InputError(f"{path} is not a readable Parquet file: {error}") from error


def _csv_rows(path: Path) -> Iterator[Row]:
    csv.field_size_limit(2**31 - 1)
    with _open_text(path) as file:
        header, separator = _find_header(path, file)
        reader = csv.reader(file, delimiter=separator, strict=True)
        try:
            for cells in reader:
                if any(cell.strip() for cell in cells[len(header) :]):
                    yield f"the row has {len(cells)} cells under {len(header)} columns; check its quotes"
                elif any(cell.strip() for cell in cells):
                    yield dict(zip(header, cells, strict=False))
        except csv.Error as error:
            raise InputError(
                f"{path} is not valid CSV, {reader.line_num} lines below its header: {error}"
            ) from error


def _find_header(path: Path, file: TextIO) -> tuple[list[str], str]:
    """Read past any title, up to the first line that has a `source` cell under some separator."""
    first: list[str] = []
    for line in islice(file, _LINES_ABOVE_HEADER):
        if "\0" in line:
            raise InputError(f"{path} is not UTF-8 text; save it as UTF-8")
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            first = first or cells
            if "source" in map(_column, cells):
                _check_columns(path, cells)
                return cells, separator
    raise InputError(f"{path} has no `source` column; its first line is: {','.join(first)[:200]}")


def _jsonl_rows(path: Path) -> Iterator[Row]:
    # Each line names its own columns, so the table lacks `source` only if every line does.
    names: dict[str, None] = {}
    for row in _json_objects(path):
        names |= {} if isinstance(row, str) else dict.fromkeys(map(_column, row))
        if "source" in names:
            break
    if not names:
        raise InputError(f"{path} has no rows: each line must be a UTF-8 JSON object with a `source`")
    _check_columns(path, names)
    return _json_objects(path)


def _json_objects(path: Path) -> Iterator[Row]:
    with _open_text(path) as file:
        for number, line in enumerate(file, 1):
            if line.strip():
                try:
                    row = json.loads(line)
                except (ValueError, RecursionError):
                    row = None
                yield row if isinstance(row, dict) else f"line {number} is not a JSON object"


_READERS = {".parquet": _parquet_rows, ".csv": _csv_rows, ".tsv": _csv_rows}
_READERS |= {".jsonl": _jsonl_rows, ".ndjson": _jsonl_rows}
