"""The records of `casper graph`, as a terminal table, JSON, JSON Lines or CSV."""

import csv
import json
from collections.abc import Callable, Sequence
from typing import Any, TextIO

from casper.escaping import spreadsheet_text

Records = Sequence[dict[str, Any]]
_MOST_COLUMNS = 12


def _write_jsonl(records: Records, stream: TextIO) -> None:
    stream.writelines(json.dumps(record) + "\n" for record in records)


def _write_json(records: Records, stream: TextIO) -> None:
    stream.write(json.dumps(records, indent=1) + "\n")


def _write_csv(records: Records, stream: TextIO) -> None:
    def cell(value: Any) -> Any:
        # The only list is that of the warnings, which quote the input.
        return spreadsheet_text("; ".join(value)) if isinstance(value, list) else value

    writer = csv.writer(stream, lineterminator="\n")
    writer.writerows([records[0], *(map(cell, record.values()) for record in records)])


def _write_table(records: Records, stream: TextIO) -> None:
    """A line for each record, or for each field where there is one record or too many fields."""
    names = [name for name in records[0] if name != "warnings"]  # those are already on standard error
    rows = [[_shown(record[name]) for name in names] for record in records]
    if len(rows) > 1 and len(names) <= _MOST_COLUMNS:
        stream.write(_aligned([names, *rows]))
    else:
        stream.write("\n".join(_aligned(list(zip(names, row, strict=True))) for row in rows))


def _aligned(lines: Sequence[Sequence[str]]) -> str:
    first, *others = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "".join(
        "  ".join([line[0].ljust(first), *map(str.rjust, line[1:], others)]) + "\n" for line in lines
    )


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:,.8g}"
    return "-" if value is None else value


WRITERS: dict[str, Callable[[Records, TextIO], None]] = {
    "table": _write_table,
    "json": _write_json,
    "jsonl": _write_jsonl,
    "csv": _write_csv,
}
