"""Takes a stream of sources through a detector."""

from collections.abc import Generator, Iterable
from contextlib import closing
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING

from casper.detection.result import Result
from casper.sources import Source
from casper.workers import WORKER_DIED, map_in_order

if TYPE_CHECKING:
    from casper.detection.detector import Detector
    from casper.detection.progress import Progress

_NOTHING_DEPLOYABLE = "the project has no deployable contract of its own; scan the one that uses it"

_Job = tuple[Source, list[Result] | None]
"""A source, and its results once they are known."""


def scan_stream(
    detector: "Detector", sources: Iterable[Source], workers: int | None, progress: "Progress | None"
) -> Generator[Result, None, None]:
    model = f"{detector.name} {detector.threshold}"
    jobs = ((source, progress.find(source, model) if progress else None) for source in sources)
    # Closed at once on an error, so that no worker goes on.
    with closing(map_in_order(partial(_finish, detector), jobs, workers, if_lost=lambda job: job)) as done:
        for project, group in groupby(done, lambda job: job[0].project):
            nothing_found = True
            for source, results in group:
                if results is None:
                    results = [detector.unassessed(source, WORKER_DIED)]
                elif progress:
                    progress.add(source, model, results)
                nothing_found &= not results
                yield from results
            if project and nothing_found:
                yield detector.unassessed(Source(project), _NOTHING_DEPLOYABLE)


def _finish(detector: "Detector", job: _Job) -> _Job:
    source, results = job
    return source, detector.judge(source) if results is None else results
