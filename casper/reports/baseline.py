"""Reads an earlier report, and marks the results that it has already shown."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from casper.detection.result import Result
from casper.errors import InputError
from casper.escaping import spreadsheet_text
from casper.reports.records import FORMAT_VERSION
from casper.sources.csv_files import column_name, find_header, rows_under

Record = Mapping[str, Any]

# What was not read has no fingerprint. It is the same again only if its text and the cause are.
_UNASSESSED_FIELDS = ("id", "contract", "chain", "source_sha256", "reason")


def finding_key(record: Record) -> tuple[str, ...]:
    """Equal for one finding in two reports, whatever their formats."""
    names = ("fingerprint",) if record["fingerprint"] else _UNASSESSED_FIELDS
    return tuple(spreadsheet_text(str(record[name] or "")).strip() for name in ("verdict", *names))


class Baseline:
    """A JSON, JSON Lines, CSV or SARIF report."""

    def __init__(self, path: Path) -> None:
        self._keys = set()
        try:
            with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
                for record in _records(file):
                    if str(record.get("format_version")) not in (f"{FORMAT_VERSION}", f"{FORMAT_VERSION}.0"):
                        raise ValueError("another format")
                    self._keys.add(finding_key(record))
        except OSError as error:
            raise InputError(
                f"the baseline {path} cannot be read ({error.strerror}); check the path"
            ) from None
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise InputError(
                f"the baseline {path} is not a whole UTF-8 report in format {FORMAT_VERSION}; "
                "make one with --format json, jsonl, csv or sarif"
            ) from None

    def marking(self, results: Iterable[Result]) -> Iterator[Result]:
        return (replace(result, in_baseline=finding_key(vars(result)) in self._keys) for result in results)


def _records(file: TextIO) -> Iterable[Record]:
    first = next(filter(str.strip, file), "")
    lines = chain([first], file)
    if not first.lstrip().startswith("{"):
        header = find_header(lines, lambda cells: "format_version" in map(column_name, cells))
        if not header.line:
            raise ValueError("no header")
        columns = list(map(column_name, header.cells))
        return (dict(zip(columns, row, strict=False)) for _, row in rows_under(header, lines, file.name))
    if _is_record(first):
        return map(json.loads, filter(str.strip, lines))
    report = json.loads("".join(lines))
    if "runs" in report:
        return [finding["properties"] for run in report["runs"] for finding in run["results"]]
    return report["results"]


def _is_record(line: str) -> bool:
    try:
        return "verdict" in json.loads(line)
    except ValueError:
        return False
