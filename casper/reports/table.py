"""The terminal report: worst first, with the reason and evidence wherever a result needs attention."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import TextIO

from casper.detection.result import Result
from casper.reports.copies import group_copies
from casper.reports.escaping import printable
from casper.reports.summary import CLEAR, FLAGGED, UNASSESSED, Summary, severity

_LONGEST_QUOTE = 100
_MOST_COPIES_NAMED = 10
_COLOURS = {FLAGGED: "1;31", UNASSESSED: "33", CLEAR: "32"}


def write_table(results: Iterable[Result], stream: TextIO) -> None:
    summary = Summary()
    # Sorting holds every result, which need not hold its text.
    groups = group_copies(replace(item, source=None, transactions=None) for item in summary.counting(results))
    is_coloured = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    stream.write(f"{'VERDICT':<12}{_columns('PROBABILITY', 'CONTRACT', 'ID')}\n")
    for result, *copies in groups:
        verdict = f"{printable(result.verdict):<12}"
        if is_coloured:
            verdict = f"\x1b[{_COLOURS[severity(result)]}m{verdict}\x1b[0m"
        probability = "-" if result.probability is None else f"{result.probability:.3f}"
        mark = "  (in the baseline)" if result.in_baseline and severity(result) != CLEAR else ""
        stream.write(f"{verdict}{_columns(probability, result.contract or '-', result.id)}{mark}\n")
        stream.writelines(f"    {printable(line)}\n" for line in [*_details(result), *_copy_lines(copies)])
    stream.write(f"\n{printable(str(summary))}\n")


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


def _copy_lines(copies: list[Result]) -> list[str]:
    lines = [f"copy     {copy.id} ({copy.contract})" for copy in copies[:_MOST_COPIES_NAMED]]
    if unnamed := len(copies) - len(lines):
        lines.append(f"         and {unnamed:,} more, which --format csv lists")
    return lines
