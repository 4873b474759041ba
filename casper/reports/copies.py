"""Groups the results that are copies of one contract."""

from collections.abc import Iterable

from casper.detection.result import Result
from casper.reports.summary import severity


def group_copies(results: Iterable[Result]) -> list[list[Result]]:
    """Worst first, and what is new before what the baseline has. Ties keep the order of the input.

    Constants can decide a verdict, so copies with different verdicts stay apart.
    """
    groups: dict[object, list[Result]] = {}
    for result in sorted(results, key=_rank):
        key = (result.fingerprint, result.verdict, result.in_baseline) if result.fingerprint else len(groups)
        groups.setdefault(key, []).append(result)
    return list(groups.values())


def _rank(result: Result) -> tuple[int, bool, float]:
    return severity(result), bool(result.in_baseline), -(result.probability or 0)
