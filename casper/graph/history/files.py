"""Opens Parquet, CSV and JSON files as batches of raw columns. The content tells which it is."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from casper.errors import InputError
from casper.graph.history.formats import TOKEN_COLUMNS, Format, column_key, recognise
from casper.graph.history.values import as_text
from casper.sources.csv_files import find_header, rows_under
from casper.sources.languages import is_json
from casper.sources.replies import ExplorerError, is_reply, unwrap

MOST_ROWS = 2_000_000
MOST_TEXT_BYTES = 2**30
_BATCH_ROWS = 50_000
_NOT_SPACE = re.compile(r"\S")


@dataclass(frozen=True)
class Batch:
    """Rows of one export, with only the columns that its format uses.

    Attributes:
        export: Names the export in messages. One file may hold several, joined end to end.
        names: The file's own spelling of each column, by key.
        places: Each row's number, counted in `unit`.
    """

    export: str
    format: Format
    names: dict[str, str]
    columns: dict[str, pa.Array]
    places: Sequence[int]
    unit: str = "row"


def read_batches(path: Path) -> Iterator[Batch]:
    with path.open("rb") as file:
        start = file.read(4096)
    if start.startswith(b"PAR1"):
        return _parquet_batches(path)
    if b"\0" in start:
        raise InputError(f"{path} is neither Parquet nor UTF-8 text; unpack it, or save it as CSV in UTF-8")
    if path.stat().st_size > MOST_TEXT_BYTES:
        raise InputError(f"{path} is over {MOST_TEXT_BYTES >> 30} GB; export only the contracts under study")
    return _json_batches(path) if is_json(start.decode(errors="replace")) else _csv_batches(path)


def check_row_count(count: int, where: object) -> None:
    if count > MOST_ROWS:
        raise InputError(f"{where} takes the input over {MOST_ROWS:,} rows; give fewer contracts at a time")


def batch_of_records(export: str, records: Sequence[dict[str, Any]], first: int = 1) -> Batch:
    format_, names = _layout(export, list(dict.fromkeys(name for record in records for name in record)))
    columns = {key: _texts(record.get(name) for record in records) for key, name in names.items()}
    return Batch(export, format_, names, columns, range(first, first + len(records)))


def _layout(export: object, header: Sequence[str]) -> tuple[Format, dict[str, str]]:
    keys = [column_key(name) for name in header]
    if TOKEN_COLUMNS.intersection(keys):
        raise InputError(f"{export} lists token transfers; export the transactions and internal transactions")
    format_ = recognise(keys)
    if format_ is None:
        raise InputError(
            f"{export} is not a known export of transactions; its columns are: {', '.join(header)[:200]}; "
            "give an explorer's export with its own header, or use `casper fetch --transactions`"
        )
    used = {*format_.roles(keys).values(), *format_.outcomes}
    names = {key: name for key, name in zip(keys, header, strict=True) if key in used}
    for key, name in names.items():
        if keys.count(key) > 1:
            raise InputError(f"{export} has more than one `{name}` column; rename all but one")
    return format_, names


def _texts(cells: Iterable[object]) -> pa.Array:
    return pa.array([as_text(cell).encode(errors="replace") for cell in cells], pa.large_string())


def _parquet_batches(path: Path) -> Iterator[Batch]:
    try:
        with pq.ParquetFile(path) as file:
            check_row_count(file.metadata.num_rows, path)
            format_, names = _layout(path, file.schema_arrow.names)
            first = 1
            for rows in file.iter_batches(_BATCH_ROWS, columns=list(names.values())):
                columns = {key: _flat(rows[name]) for key, name in names.items()}
                yield Batch(str(path), format_, names, columns, range(first, first + len(rows)))
                first += len(rows)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path} is not a readable Parquet file ({error}); export it again") from error


def _flat(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        return column.dictionary_decode()
    return _texts(column.to_pylist()) if pa.types.is_nested(column.type) else column


def _json_batches(path: Path) -> Iterator[Batch]:
    records: list[dict[str, Any]] = []
    first = 1
    for number, value in enumerate(_json_values(path), 1):
        if is_reply(value):
            try:
                rows = unwrap(value)
            except ExplorerError as error:
                raise InputError(
                    f"{path} holds an error, not transactions ({error}); download it again"
                ) from None
            if rows:
                yield batch_of_records(str(path) if number == 1 else f"{path}, reply {number}", rows)
        elif isinstance(value, dict):
            records.append(value)
        else:
            raise InputError(f"{path}: item {number} is not a JSON object; mend it or remove it")
        if len(records) == _BATCH_ROWS:
            yield batch_of_records(str(path), records, first)
            records, first = [], first + _BATCH_ROWS
    if records:
        yield batch_of_records(str(path), records, first)


def _json_values(path: Path) -> Iterator[Any]:
    """The items of a JSON list, or the values of a file that has several, as JSON Lines does."""
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    decoder = json.JSONDecoder(parse_float=str, parse_int=str)  # a float would round wei
    end = 0
    while start := _NOT_SPACE.search(text, end):
        try:
            value, end = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not valid JSON ({error}); download it again") from None
        yield from value if isinstance(value, list) else [value]


def _csv_batches(path: Path) -> Iterator[Batch]:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        found = find_header(file, lambda cells: recognise(list(map(column_key, cells))))
        if not (header := found.cells):
            raise InputError(f"{path} is empty; export it again")
        format_, names = _layout(path, header)
        used = [header.index(name) for name in names.values()]
        named = max(number for number, name in enumerate(header, 1) if name.strip())
        export, rows, lines = str(path), list[list[str]](), list[int]()

        def batch() -> Batch:
            columns = {
                key: pa.array([row[i] for row in rows], pa.large_string()) for i, key in enumerate(names)
            }
            return Batch(export, format_, names, columns, lines, "line")

        for line, cells in rows_under(found, file, path):
            if len(cells) < named or any(map(str.strip, cells[len(header) :])):
                raise InputError(
                    f"{path}, line {line}: expected {named} cells, found {len(cells)}; "
                    "mend the row if it is cut off or has a stray separator, and otherwise remove it"
                )
            row = [cells[index] for index in used]
            is_header = row[-1] == header[used[-1]]
            if is_header or len(rows) == _BATCH_ROWS:
                yield batch()
                rows, lines = [], []
            if is_header:
                export = f"{path}, under the header on line {line}"
            else:
                rows.append(row)
                lines.append(line)
        yield batch()
