import os
import time
from itertools import count, islice

import pytest

from casper import InputError
from casper.workers import map_in_order


def lost(item):
    return f"lost {item}"


def test_an_item_that_kills_its_worker_costs_no_other():
    def fragile(item):
        return os._exit(9) if item in (3, 41) else item * 2

    expected = [lost(item) if item in (3, 41) else item * 2 for item in range(300)]
    assert list(map_in_order(fragile, range(300), 2, lost)) == expected


def test_a_worker_that_is_killed_by_chance_costs_nothing(tmp_path):
    def dies_once(item):
        if item == 20 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(9)
        return item

    assert list(map_in_order(dies_once, range(50), 2, lost)) == list(range(50))


def test_an_endless_stream_is_read_only_a_little_ahead():
    items = count()
    outcomes = map_in_order(lambda item: (item, os.getpid()), items, 2, lost)
    first, processes = zip(*islice(outcomes, 20), strict=True)
    outcomes.close()
    assert first == tuple(range(20))
    assert os.getpid() not in processes
    assert next(items) < 200


def test_by_default_only_long_work_starts_workers(monkeypatch):
    def where(seconds):
        time.sleep(seconds)
        return os.getpid()

    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    assert set(map_in_order(where, [0] * 100, None, lost)) == {os.getpid()}
    first, last = map_in_order(where, [0.6, 0], None, lost)
    assert first == os.getpid() != last


def test_an_error_in_a_worker_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(map_in_order(lambda item: 1 / item, [1, 0], 2, lost))
    with pytest.raises(InputError, match="1 or more"):
        list(map_in_order(abs, [1], 0, lost))
