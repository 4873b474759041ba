"""Reads tables of contracts: Parquet, CSV, JSON Lines and JSON. Rows are streamed."""

import io
import json
import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, takewhile, zip_longest
from typing import IO, Any, TextIO

from casper.errors import InputError
from casper.sources.csv_files import Header, column_name, find_header, rows_under
from casper.sources.downloads import parse_json
from casper.sources.source import Fetch, Source, Stream
from casper.sources.texts import source_of_text
from casper.sources.trees import MOST_DOWNLOAD_BYTES
from dfg.text import decode

Row = Mapping[str, object] | str
"""A row's cells by column, or why it could not be read."""

Rows = tuple[Iterator[Row], int | None]

_ADDRESS_COLUMN = re.compile(r"(?:contract[ _]?)?address")
# An export of transactions has a column of contract addresses too.
_SENDER_COLUMNS = {"from", "from_address", "fromaddress"}


def read_table(name: str, kind: str, file: IO[bytes], fetch: Fetch | None) -> Stream:
    """A source for each row, in order. A table that has no contracts is refused at once.

    Args:
        kind: A key of `READERS`.
        fetch: If given, a table may have addresses in place of sources.
    """
    rows, count = READERS[kind](name, file, fetch is not None)
    first = next(rows, None)
    if first is None:
        raise InputError(f"{name} has no rows; add one for each contract")
    numbered = enumerate(chain([first], rows), 1)
    return Stream((row_source(f"{name}:{number}", row, fetch) for number, row in numbered), count)


def is_header(names: Iterable[str], addresses_serve: bool = True) -> bool:
    columns = set(map(column_name, names))
    return "source" in columns or (addresses_serve and _address_column(columns) is not None)


def as_text(file: IO[bytes]) -> TextIO:
    return io.TextIOWrapper(file, encoding="utf-8-sig", errors="surrogateescape", newline="")


def row_source(place: str, row: Row, fetch: Fetch | None = None) -> Source:
    """`place` is its id, unless it has one."""
    if isinstance(row, str):
        return Source(place, problem=row)
    cells = {column_name(name): value for name, value in row.items()}
    id_, contract, network = (_text(cells.get(name)) for name in ("id", "contract", "chain"))
    network = network and network.removesuffix(".0")  # a column of ids with a blank in it is saved as floats
    column = None if "source" in cells else _address_column(cells)
    text = cells.pop("source", None)
    if fetch and column:
        source = fetch(_text(cells[column]) or "", network)
        return replace(source, id=id_ or source.id or place, columns=cells)
    id_ = id_ or _text(cells.get("address")) or place
    if isinstance(text, str | bytes):
        source = source_of_text(id_, text if isinstance(text, str) else decode(text))
    else:
        source = Source(id_, problem="the row's `source` holds no text; fill it in, or scan the address")
    return replace(source, contract=contract or source.contract, chain=network or source.chain, columns=cells)


def _address_column(columns: Collection[str]) -> str | None:
    return (
        next(filter(_ADDRESS_COLUMN.fullmatch, columns), None)
        if _SENDER_COLUMNS.isdisjoint(columns)
        else None
    )


def _text(cell: object) -> str | None:
    is_blank = cell is None or (isinstance(cell, float) and math.isnan(cell))  # as pandas writes a blank
    return None if is_blank else str(cell).strip() or None


def _check_columns(name: str, names: Iterable[str], addresses_serve: bool) -> None:
    columns = list(map(column_name, names))
    if not is_header(columns, addresses_serve):
        wanted = "`source` column" + ", and no `address` column of contracts" * addresses_serve
        raise InputError(
            f"{name} has no {wanted}; rename the right one of its columns: {', '.join(columns)[:200]}"
        )
    for column in ("id", "source", "label"):
        if columns.count(column) > 1:
            raise InputError(f"{name} has more than one `{column}` column; rename all but one")
    if "source" not in columns and len(list(filter(_ADDRESS_COLUMN.fullmatch, columns))) > 1:
        raise InputError(f"{name} has more than one column of addresses; keep the contracts' one")


def _parquet_rows(name: str, file: IO[bytes], addresses_serve: bool) -> Rows:
    import pyarrow.parquet  # slow to import, and a scan of files does not need it

    def unreadable(error: Exception) -> InputError:
        return InputError(f"{name} is not a readable Parquet file ({error}); export it again")

    def rows() -> Iterator[Row]:
        try:
            for batch in table.iter_batches(batch_size=256, use_threads=False):
                yield from batch.to_pylist()
        except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
            raise unreadable(error) from error

    try:
        # With a buffer, a row group is not read whole.
        table = pyarrow.parquet.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
    except (pyarrow.ArrowException, OSError) as error:
        raise unreadable(error) from error
    _check_columns(name, table.schema_arrow.names, addresses_serve)
    return rows(), table.metadata.num_rows


def _csv_rows(name: str, file: IO[bytes], addresses_serve: bool) -> Rows:
    def rows() -> Iterator[Row]:
        for _, cells in rows_under(header, text, name):
            if any(map(str.strip, cells[len(columns) :])):
                yield f"the row has {len(cells)} cells under {len(columns)} columns; check its quotes"
            elif cells != columns:  # joined files repeat the header
                yield dict(zip_longest(columns, cells[: len(columns)]))

    text = as_text(file)
    header = _table_header(text, lambda cells: is_header(cells, addresses_serve))
    columns = header.cells
    if not columns:
        raise InputError(f"{name} is empty; export it again")
    if not header.line and any("\0" in cell for cell in columns):
        raise InputError(f"{name} is not UTF-8 text; save it as UTF-8")
    _check_columns(name, columns, addresses_serve)
    if not header.line:
        raise InputError(f"{name} has no header; put a line with `id,source` above its rows")
    return rows(), None


def _table_header(text: TextIO, accepts: Callable[[list[str]], bool]) -> Header:
    """A note above the table, such as `Source,Etherscan`, looks like a header until the real one follows."""
    first = find_header(text, accepts)
    if first.line and column_name(first.cells[0]) == "source":
        second = find_header(takewhile(lambda line: "{" not in line, text), accepts)
        if second.line:
            return second._replace(line=first.line + second.line)
        text.seek(0)
        find_header(text, accepts)
    return first


def _jsonl_rows(name: str, file: IO[bytes], addresses_serve: bool) -> Rows:
    text = as_text(file)
    _check_objects(name, _json_objects(text), addresses_serve)
    text.seek(0)
    return _json_objects(text), None


def _json_rows(name: str, file: IO[bytes], addresses_serve: bool) -> Rows:
    items = parse_json(decode(file.read(MOST_DOWNLOAD_BYTES + 1)))
    rows = [_row(item, f"item {number}") for number, item in enumerate(items, 1)]
    _check_objects(name, rows, addresses_serve)
    return iter(rows), len(rows)


def _check_objects(name: str, rows: Iterable[Row], addresses_serve: bool) -> None:
    """Each object names its own columns, so the table lacks `source` only if every one does."""
    names: dict[str, None] = {}
    for row in rows:
        names |= {} if isinstance(row, str) else dict.fromkeys(map(column_name, row))
        if is_header(names, addresses_serve):
            break
    if not names:
        raise InputError(f"{name} has no rows; make each line a UTF-8 JSON object with a `source`")
    _check_columns(name, names, addresses_serve)


def _json_objects(lines: Iterable[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                value = json.loads(line)
            except (ValueError, RecursionError):
                value = None
            yield _row(value, f"line {number}")


def _row(value: Any, place: str) -> Row:
    return value if isinstance(value, dict) else f"{place} is not a JSON object; mend it or remove it"


READERS = {"parquet": _parquet_rows, "csv": _csv_rows, "jsonl": _jsonl_rows, "json": _json_rows}
