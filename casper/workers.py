"""Spreads a stream of work over processes, in order and in bounded memory."""

import gc
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import closing
from itertools import chain, islice
from typing import Any, Generic, TypeVar

from casper.errors import InputError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

WORKER_DIED = "its analysis ended the worker process, perhaps for lack of memory; try it alone"

_MOST_BY_DEFAULT = 16  # each holds its own model
_SECONDS_ALONE = 0.5  # about what it takes to start a worker
_CHUNK, _CHUNKS_AHEAD = 8, 8
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")

_task: Callable[[Any], Any]  # in a worker


def map_in_order(
    task: Callable[[Item], Outcome],
    items: Iterable[Item],
    workers: int | None,
    if_lost: Callable[[Item], Outcome],
) -> Generator[Outcome, None, None]:
    """`map`, in `workers` processes. By default one for each core, once the work has proved worth them.

    Args:
        if_lost: Gives the outcome for an item that kills its worker, even when it is tried alone.
    """
    if workers is not None and workers < 1:
        raise InputError(f"the number of workers must be 1 or more, not {workers}")
    rest = iter(items)
    if workers is None:
        yield from _until_busy(task, rest)
    if workers == 1:
        yield from map(task, rest)
    elif first := list(islice(rest, 1)):
        from loky import cpu_count  # a short scan starts sooner without it

        count = workers or min(cpu_count(), _MOST_BY_DEFAULT)
        if count == 1:
            yield from map(task, chain(first, rest))
            return
        with closing(_Pool(task, count, if_lost)) as pool:
            yield from pool.map(chain(first, rest))


def _until_busy(task: Callable[[Item], Outcome], items: Iterator[Item]) -> Iterator[Outcome]:
    """Work here while the job is short, or is mostly waiting for its input, as a download is."""
    began, worked = time.monotonic(), 0.0
    for item in items:
        before = time.monotonic()
        outcome = task(item)
        worked += time.monotonic() - before
        yield outcome
        if worked > max(_SECONDS_ALONE, (time.monotonic() - began) / 2):
            return


class _Pool(Generic[Item, Outcome]):
    def __init__(
        self, task: Callable[[Item], Outcome], count: int, if_lost: Callable[[Item], Outcome]
    ) -> None:
        self._task, self._count, self._if_lost = task, count, if_lost
        self._executor = self._start()
        self._waiting: deque[tuple[list[Item], Future[list[Outcome]]]] = deque()

    def map(self, items: Iterator[Item]) -> Iterator[Outcome]:
        waiting = self._waiting
        while chunk := list(islice(items, _CHUNK)):
            waiting.append((chunk, self._submit(chunk)))
            while waiting and (waiting[0][1].done() or len(waiting) >= _CHUNKS_AHEAD * self._count):
                yield from self._oldest()
        while waiting:
            yield from self._oldest()

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)

    def _start(self) -> Any:
        from loky import ProcessPoolExecutor

        arguments = (self._task, os.getpid())
        return ProcessPoolExecutor(self._count, initializer=_prepare, initargs=arguments, env=_ONE_THREAD)

    def _submit(self, chunk: list[Item]) -> Future[list[Outcome]]:
        try:
            return self._executor.submit(_run, chunk)
        except BrokenExecutor as error:  # `_oldest` deals with it in its turn
            failed: Future[list[Outcome]] = Future()
            failed.set_exception(error)
            return failed

    def _oldest(self) -> Iterator[Outcome]:
        if not isinstance(self._waiting[0][1].exception(), BrokenExecutor):
            yield from self._waiting.popleft()[1].result()
            return
        # One death fails all the work in hand. Done again an item at a time, it shows which is to blame.
        self._restart()
        while self._waiting:
            yield from map(self._alone, self._waiting.popleft()[0])

    def _alone(self, item: Item) -> Outcome:
        try:
            return self._submit([item]).result()[0]
        except BrokenExecutor:
            self._restart()
            return self._if_lost(item)

    def _restart(self) -> None:
        self.close()
        self._executor = self._start()
        try:
            self._submit([]).result()
        except BrokenExecutor as error:
            raise OSError("a worker process cannot start; try again with --workers 1") from error


def _prepare(task: Callable[[Any], Any], parent: int) -> None:
    global _task
    _task = task
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops its workers
    threading.Thread(target=_exit_with, args=[parent], daemon=True).start()
    gc.freeze()


def _exit_with(parent: int) -> None:
    """A parent that is killed outright cannot stop its workers."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def _run(chunk: list[Any]) -> list[Any]:
    return list(map(_task, chunk))
