"""The terminal report: a row for each result, with reason and evidence where it needs attention."""

from collections import Counter
from collections.abc import Iterable
from typing import TextIO

from casper.detection.result import Result

_LONGEST_QUOTE = 100


def write_table(results: Iterable[Result], stream: TextIO) -> None:
    counts: Counter[str] = Counter()
    stream.write(_row("VERDICT", "PROBABILITY", "CONTRACT", "ID"))
    for result in results:
        counts[result.verdict] += 1
        probability = "-" if result.probability is None else f"{result.probability:.3f}"
        stream.write(_row(result.verdict, probability, result.contract or "-", result.id))
        stream.writelines(f"    {printable(line)}\n" for line in _details(result))
    stream.write("\n" + ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common()) + "\n")


def printable(text: str) -> str:
    """Escape control characters, so that a source or a file's name cannot drive the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def _row(verdict: str, probability: str, contract: str, id_: str) -> str:
    return printable(f"{verdict:<12}  {probability:>11}  {contract:<24}  {id_}") + "\n"


def _details(result: Result) -> list[str]:
    if result.probability is not None and not result.flagged:
        return []
    lines = [result.reason, *([f"scheme   {result.scheme}"] if result.scheme else [])]
    for item in result.evidence:
        quote = " ".join(item.text.split())
        quote = quote if len(quote) <= _LONGEST_QUOTE else f"{quote[: _LONGEST_QUOTE - 3]}..."
        lines.append(f"{item.role:<7}  {item.file}:{item.line}  {quote}")
    lines += [f"similar  {item['id']} ({item['similarity']:.2f})" for item in result.similar[:1]]
    return lines + [f"warning  {warning}" for warning in result.warnings if result.flagged]
