"""The reports for programs and spreadsheets: a record for each result, in order, written as it arrives."""

import csv
import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, TextIO

from casper.detection.result import Result
from casper.escaping import spreadsheet_text
from casper.reports.summary import Summary

FORMAT_VERSION = 1
# What an analyst reads comes first, and the lists last.
CSV_COLUMNS = """id contract verdict probability scheme reason file line fingerprint in_baseline chain
    source_sha256 model threshold format_version evidence warnings similar history""".split()


def to_record(result: Result) -> dict[str, Any]:
    return result.to_dict() | {"format_version": FORMAT_VERSION}


def write_jsonl(results: Iterable[Result], stream: TextIO) -> None:
    for result in results:
        stream.write(json.dumps(to_record(result)) + "\n")
        stream.flush()


def write_json(results: Iterable[Result], stream: TextIO) -> None:
    summary, places = Summary(), defaultdict(list)
    stream.write(f'{{"format_version": {FORMAT_VERSION},\n"results": [')
    for place, result in enumerate(summary.counting(results)):
        stream.write(f"{',' if place else ''}\n{json.dumps(to_record(result))}")
        places[result.fingerprint].append(place)
    copies = {fingerprint: found for fingerprint, found in places.items() if fingerprint and len(found) > 1}
    stream.write(f'\n],\n"copies": {json.dumps(copies)},\n"summary": {json.dumps(summary.to_dict())}}}\n')


def write_csv(results: Iterable[Result], stream: TextIO) -> None:
    # Every text is quoted, so that a spreadsheet which splits at semicolons finds no formula inside one.
    writer = csv.DictWriter(stream, CSV_COLUMNS, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    for result in results:
        writer.writerow({name: _cell(value) for name, value in to_record(result).items()})
        stream.flush()


def _cell(value: Any) -> Any:
    if isinstance(value, bool | list | dict):
        return json.dumps(value)
    return spreadsheet_text(value) if isinstance(value, str) else value
