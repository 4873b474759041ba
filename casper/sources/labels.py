"""Reads the label, family and fold of a table row, however a spreadsheet has spelt them."""

import re
from collections.abc import Sequence

import numpy as np

from casper.errors import InputError
from casper.sources.source import Source

UNLABELLED = -1

_BLANK = {"", "none", "null", "nan", "na", "n/a", "<na>"}
_LABELS = {"0": 0, "false": 0, "1": 1, "true": 1, None: UNLABELLED}
_ZERO_FRACTION = re.compile(r"(?<=\d)[.,]0{1,2}$")


def cell(source: Source, column: str) -> str | None:
    """A cell in one spelling, so that `3`, `3.0` and `"3"` are equal, or None if it is blank."""
    text = str(source.columns.get(column.lower())).strip().lower()
    return None if text in _BLANK else _ZERO_FRACTION.sub("", text)


def read_labels(sources: Sequence[Source], column: str) -> np.ndarray:
    """Each row's label: 1, 0 or `UNLABELLED`."""
    labels = []
    for source in sources:
        if (text := cell(source, column)) not in _LABELS:
            raise InputError(f"row {source.id} has the {column} {text!r}; it must be 1, 0 or empty")
        labels.append(_LABELS[text])
    if all(label == UNLABELLED for label in labels):
        raise InputError(f"no row has a `{column}`; give a table with that column, holding 1 or 0")
    return np.array(labels)


def require_both_classes(labels: np.ndarray, rows: str) -> None:
    for label in (0, 1):
        if label not in labels:
            raise InputError(f"training needs both classes, and none of {rows} has the label {label}")
