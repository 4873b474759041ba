"""Reads the label, family and fold of a table row, however a spreadsheet has spelt them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from casper.errors import InputError
from casper.sources.source import Source

UNLABELLED = -1

_BLANK = {"", "none", "null", "nan", "na", "n/a", "<na>"}
_BINARY = {"0": 0, "false": 0, "1": 1, "true": 1, None: UNLABELLED}
_ZERO_FRACTION = re.compile(r"(?<=\d)[.,]0{1,2}$")


@dataclass(frozen=True)
class Labels:
    """
    Attributes:
        values: For each row, 1 if it should be flagged, 0 if not, or `UNLABELLED`.
        kinds: For each row, the class or scheme to name once it is flagged, or "".
        classes: Where labels are not just 0 and 1, their names, with the one that is not flagged first.
    """

    values: np.ndarray
    kinds: np.ndarray
    classes: tuple[str, ...] = ()

    def with_pool(self, size: int) -> "Labels":
        return Labels(
            np.append(self.values, np.full(size, UNLABELLED)),
            np.append(self.kinds, [""] * size),
            self.classes,
        )


def cell(source: Source, column: str) -> str | None:
    """A cell in one spelling, so that `3`, `3.0` and `"3"` are equal, or None if it is blank."""
    text = _spelling(source, column).lower()
    return None if text in _BLANK else text


def read_labels(sources: Sequence[Source]) -> Labels:
    """Labels that are each 1, 0 or empty."""
    texts = _label_cells(sources)
    for source, text in zip(sources, texts, strict=True):
        if text not in _BINARY:
            raise InputError(
                f"row {source.id} has the label {text!r}; it must be 1, 0 or empty, unless --task is given"
            )
    return Labels(
        np.array([_BINARY[text] for text in texts]), np.array([cell(row, "scheme") or "" for row in sources])
    )


def read_classes(sources: Sequence[Source], negative: str | None = None, known: Sequence[str] = ()) -> Labels:
    """Labels of any task: 1 and 0, or the names or numbers of its classes.

    Args:
        negative: The class that is not flagged. By default it is 0, or else the commonest.
        known: A trained model's classes, which the labels must be among.
    """
    texts = _label_cells(sources)
    if not known and negative in (None, "0") and _BINARY.keys() >= set(texts):
        return read_labels(sources)
    counts = Counter(filter(None, texts))
    spellings = {
        text: _spelling(row, "label") for row, text in zip(sources[::-1], texts[::-1], strict=True) if text
    }
    names = {name.lower(): name for name in known} or dict(sorted(spellings.items()))
    first = (
        known[0] if known else negative or ("0" if "0" in counts else max(counts, key=counts.__getitem__))
    ).lower()
    if unknown := [text for text in (first, *counts) if text not in names or text == "not_assessed"]:
        raise InputError(
            f"{unknown[0]!r} cannot be a label here; use one of the classes {', '.join(names.values())}"
        )
    if (words := [text for text in names if not text.isdecimal()]) and len(names) - len(words) > 1:
        raise InputError(
            f"the label {words[0]!r} is among labels that are numbers; correct it or leave it empty"
        )
    values = [UNLABELLED if text is None else int(text != first) for text in texts]
    kinds = [names[text] if text and text != first else "" for text in texts]
    return Labels(np.array(values), np.array(kinds), (names.pop(first), *names.values()))


def require_both_classes(labels: np.ndarray, rows: str) -> None:
    for label, meaning in enumerate(
        ("the label 0, or the one that is not flagged", "the label 1, or another to flag")
    ):
        if label not in labels:
            raise InputError(f"training needs two classes, and none of {rows} has {meaning}; add such rows")


def _spelling(source: Source, column: str) -> str:
    return _ZERO_FRACTION.sub("", str(source.columns.get(column.lower())).strip())


def _label_cells(sources: Sequence[Source]) -> list[str | None]:
    texts = [None if (text := cell(source, "label")) == str(UNLABELLED) else text for source in sources]
    if not any(texts):
        cause = (
            "no row has a `label`; name that column with --label-column"
            if sources
            else "the data has no rows; give a table with `source` and `label`"
        )
        raise InputError(cause)
    return texts
