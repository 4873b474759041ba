"""Counts results as they pass, for the closing line and the exit status."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from casper.detection.result import Result

FLAGGED, UNASSESSED, CLEAR = range(3)


def severity(result: Result) -> int:
    """Lower is worse."""
    return FLAGGED if result.flagged else UNASSESSED if result.probability is None else CLEAR


class Summary:
    def __init__(self) -> None:
        self._verdicts: Counter[tuple[int, str]] = Counter()
        self._flagged_fingerprints: set[str | None] = set()
        self._new: set[int] = set()
        self._in_baseline = 0

    def counting(self, results: Iterable[Result]) -> Iterator[Result]:
        for result in results:
            self._verdicts[severity(result), result.verdict] += 1
            if result.flagged:
                self._flagged_fingerprints.add(result.fingerprint)
            if result.in_baseline:
                self._in_baseline += severity(result) != CLEAR
            else:
                self._new.add(severity(result))
            yield result

    @property
    def exit_status(self) -> int:
        return 1 if FLAGGED in self._new else 2 if UNASSESSED in self._new else 0

    def to_dict(self) -> dict[str, Any]:
        return {
            "results": self._verdicts.total(),
            "verdicts": {verdict: count for (_, verdict), count in sorted(self._verdicts.items())},
            "distinct_flagged": len(self._flagged_fingerprints),
            "in_baseline": self._in_baseline,
        }

    def __str__(self) -> str:
        total, distinct = self._verdicts.total(), len(self._flagged_fingerprints)
        flagged = sum(count for (rank, _), count in self._verdicts.items() if rank == FLAGGED)
        copies = f" ({distinct:,} distinct)" if distinct < flagged else ""
        counts = [
            f"{count:,} {verdict}{copies if rank == FLAGGED else ''}"
            for (rank, verdict), count in sorted(self._verdicts.items())
        ]
        known = f"; {self._in_baseline:,} already in the baseline" if self._in_baseline else ""
        return f"{total:,} result{'s' * (total != 1)}: {', '.join(counts)}{known}"
