"""Scores the scheme, evidence and similar schemes of the Ponzis that were found."""

from collections import Counter
from typing import Any

from casper.detection.result import Result
from casper.sources import Source
from casper.sources.labels import cell

_SHOWN = 5


class Explanations:
    def __init__(self, sources: list[Source]) -> None:
        self._schemes = {source.id: scheme for source in sources if (scheme := cell(source, "scheme"))}
        self._right: Counter[str] = Counter()
        self._found: Counter[str] = Counter()

    def add(self, source: Source, result: Result) -> None:
        if not (result.flagged and (scheme := cell(source, "scheme"))):
            return
        self._found[scheme] += 1
        paying = {name.strip() for name in str(source.columns["payout_functions"]).split("|")}
        self._right["Scheme right"] += result.scheme == scheme
        self._right["Nearest known scheme is of the same type"] += any(
            self._schemes.get(item["id"]) == scheme for item in result.similar[:1]
        )
        self._right["A payout among the first five lines is in a paying function"] += any(
            step.role == "payout" and step.function in paying for step in result.evidence[:_SHOWN]
        )

    def rows(self) -> list[list[Any]]:
        right = {
            **self._right,
            "Scheme right by always naming the commonest": max(self._found.values(), default=0),
        }
        return [[name, f"{count} of {self._found.total()}"] for name, count in right.items()]
