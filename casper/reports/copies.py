"""Groups the results that are copies of one contract."""

from collections.abc import Iterable

from casper.detection.result import Result
from casper.reports.summary import severity


def group_copies(results: Iterable[Result]) -> list[list[Result]]:
    """Worst first, and what is new before what the baseline has. Ties keep the order of the input.

    Constants can decide a verdict, so copies with different verdicts stay apart. So does one with a history.
    """
    groups: dict[object, list[Result]] = {}
    for result in sorted(results, key=_rank):
        is_alone = not result.fingerprint or result.history
        key = len(groups) if is_alone else (result.fingerprint, result.verdict, result.in_baseline)
        groups.setdefault(key, []).append(result)
    return list(groups.values())


def _rank(result: Result) -> tuple[int, bool, float]:
    return severity(result), bool(result.in_baseline), -(result.probability or 0)
