"""Finds the header of a CSV file as people save it: under a title, and with any separator."""

import csv
from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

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
            if is_header(cells):
                return Header(cells, separator, number)
            widest = max(widest, [cell for cell in cells if cell.strip()], key=len)
    return Header(widest, ",", 0)
