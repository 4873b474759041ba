"""Reads CSV as people save it: under a title, with any separator, and with empty rows."""

import csv
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from casper.errors import InputError

SEPARATORS = ",;\t|"
LINES_ABOVE_HEADER = 50


class Header(NamedTuple):
    """`line` counts from 1. It is 0 if no line is a header, and `cells` is then the likeliest line."""

    cells: list[str]
    separator: str
    line: int


def find_header(lines: Iterable[str], is_header: Callable[[list[str]], object]) -> Header:
    """Read up to and including the first line that `is_header` accepts under some separator."""
    csv.field_size_limit(2**31 - 1)  # a whole contract is one cell
    widest: list[str] = []
    for number, line in enumerate(islice(lines, LINES_ABOVE_HEADER), 1):
        for separator in SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            # A line of export details, as in `Address,0x...`, is no header.
            if not any(cell.startswith("0x") for cell in cells) and is_header(cells):
                return Header(cells, separator, number)
            widest = max(widest, [cell for cell in cells if cell.strip()], key=len)
    return Header(widest, ",", 0)


def rows_under(header: Header, lines: Iterable[str], name: object) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with its last line's number. `lines` goes on from `find_header`."""
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    try:
        yield from ((header.line + reader.line_num, cells) for cells in reader if any(map(str.strip, cells)))
    except csv.Error as error:
        raise InputError(
            f"{name} is not valid CSV at line {header.line + reader.line_num} ({error}); "
            "check its quotes, and that it is whole"
        ) from None


def column_name(cell: str) -> str:
    return cell.strip().lower()
