"""The terminal report: worst first, with the reason and evidence wherever a result needs attention."""

import os
from collections.abc import Iterable
from typing import NamedTuple, TextIO

from casper.detection.result import Result
from casper.escaping import printable
from casper.reports.summary import CLEAR, FLAGGED, UNASSESSED, Summary, severity

_LONGEST_QUOTE = 100
_MOST_COPIES_NAMED = 10
_COLOURS = {FLAGGED: "1;31", UNASSESSED: "33", CLEAR: "32"}


class _Entry(NamedTuple):
    """What is held of a result until the last is in. Entries sort worst first, and new before known."""

    severity: int
    in_baseline: bool
    doubt: float
    place: int
    text: str
    name: str


def write_table(results: Iterable[Result], stream: TextIO) -> None:
    is_coloured = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    summary = Summary()
    copies: dict[object, list[_Entry]] = {}
    for place, result in enumerate(summary.counting(results)):
        rank = (severity(result), bool(result.in_baseline), -(result.probability or 0), place)
        entry = _Entry(*rank, _text(result, is_coloured), f"{result.id} ({result.contract})")
        copies.setdefault(_copy_key(result) or place, []).append(entry)
    stream.write(f"{'VERDICT':<12}{_columns('PROBABILITY', 'CONTRACT', 'ID')}\n")
    for first, *others in sorted(map(sorted, copies.values())):
        stream.write(first.text + _indented(_copy_lines(others)))
    stream.write(f"\n{printable(str(summary))}\n")


def _copy_key(result: Result) -> str | None:
    """Constants can decide a verdict, so copies with different verdicts, or with a history, stay apart."""
    is_alone = not result.fingerprint or result.history
    return None if is_alone else f"{result.fingerprint} {result.verdict}"


def _text(result: Result, is_coloured: bool) -> str:
    verdict = f"{printable(result.verdict):<12}"
    if is_coloured:
        verdict = f"\x1b[{_COLOURS[severity(result)]}m{verdict}\x1b[0m"
    probability = "-" if result.probability is None else f"{result.probability:.3f}"
    mark = "  (in the baseline)" if result.in_baseline and severity(result) != CLEAR else ""
    columns = _columns(probability, result.contract or "-", result.id)
    return f"{verdict}{columns}{mark}\n{_indented(_details(result))}"


def _indented(lines: list[str]) -> str:
    return "".join(f"    {printable(line)}\n" for line in lines)


def _columns(probability: str, contract: str, id_: str) -> str:
    return printable(f"  {probability:>11}  {contract:<24}  {id_}")


def _details(result: Result) -> list[str]:
    warnings = [f"warning  {warning}" for warning in result.warnings if warning != result.reason]
    history = [f"history  {result.history['summary']}"] if result.history else []
    if severity(result) == CLEAR or result.in_baseline:
        return [] if result.in_baseline else history + warnings
    lines = [result.reason, *([f"scheme   {result.scheme}"] if result.scheme else [])]
    for item in result.evidence:
        quote = " ".join(item.text.split())
        quote = quote if len(quote) <= _LONGEST_QUOTE else f"{quote[: _LONGEST_QUOTE - 3]}..."
        lines.append(f"{item.role:<7}  {item.file}:{item.line}  {quote}")
    lines += [f"similar  {item['id']} ({item['similarity']:.2f})" for item in result.similar[:1]]
    return lines + history + warnings


def _copy_lines(copies: list[_Entry]) -> list[str]:
    lines = [f"copy     {copy.name}" for copy in copies[:_MOST_COPIES_NAMED]]
    if unnamed := len(copies) - len(lines):
        lines.append(f"         and {unnamed:,} more, which --format csv lists")
    return lines
