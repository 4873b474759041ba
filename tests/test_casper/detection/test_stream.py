"""A result is the same whatever is scanned beside it, in whichever process, and after a stop."""

import json
import math
import pickle
import signal
import sqlite3
import sys
import time
from contextlib import closing
from dataclasses import replace

import numpy as np
import psutil
import pytest
from samples import CASES, EXAMPLES, generated_rows, read
from scanning import DOUBLER, ESCROW, shipped_detector

from casper import Detector, InputError, ScanBatch
from casper.detection import progress
from casper.detection.classifier import FeatureSpace
from casper.detection.description import Description
from casper.detection.features import distinct
from casper.sources import Source
from casper.sources.contracts import find_candidates

PAIRS = [Source(path.name, {path.name: read(path)}) for path in sorted((CASES / "pairs").glob("*.sol"))]


def test_neither_workers_nor_neighbours_change_a_result():
    sources = [*PAIRS, Source("bad", {"bad": "not code"})]
    alone = [Detector.load().judge(source)[0] for source in sources[::8]]
    together = list(shipped_detector().scan_all(sources))
    assert len(together) == len(sources) > 40
    assert together[::8] == alone
    assert list(shipped_detector().scan_all(sources[::-1], workers=2)) == together[::-1]


def test_a_detector_sent_to_another_process_is_the_same_model(tiny_model):
    detector = Detector.load(tiny_model, threshold=0.25)
    assert pickle.loads(pickle.dumps(detector)).scan(DOUBLER) == detector.scan(DOUBLER)
    with pytest.raises(InputError, match="no longer holds"):
        pickle.loads(pickle.dumps(replace(detector, name="replaced")))


def test_the_encoder_is_left_out_only_where_it_cannot_matter():
    detector, skipped = shipped_detector(), 0
    always = replace(detector.classifier, reach=math.inf)
    for source in PAIRS:
        reading = detector.read(find_candidates(source)[0])
        quick, was_encoded = reading.probability, "embedding" in vars(reading)
        exact = always.probability(reading.description)
        assert quick == exact if was_encoded else max(quick, exact) < 0.03
        assert detector.classifier.probability(reading.description) == quick
        skipped += not was_encoded
    assert 5 < skipped < len(PAIRS) / 2


@pytest.mark.parametrize("count", [0, 1, 5000])
def test_features_are_found_as_by_a_dictionary(count):
    rng = np.random.default_rng(count)
    edges = np.array([0, 1, 2, 2**64 - 1], np.uint64)
    asked = np.concatenate([edges, edges, rng.integers(2**64, size=2 * count, dtype=np.uint64)])
    assert distinct(asked).tolist() == sorted(set(asked.tolist()))
    for known in (asked[:0], asked[::2], asked[1::2]):
        space = FeatureSpace.fit([Description(np.unique(known), np.ones(2))] * 2)
        places = {feature: place for place, feature in enumerate(space.features.tolist())}
        assert space.places(asked).tolist() == [places[item] for item in asked.tolist() if item in places]


def stopped_scan(output, sources, detector, resume):
    with pytest.raises(KeyboardInterrupt), progress.kept_progress(output, resume) as kept:
        results = list(detector.scan_all(sources, progress=kept))
        raise KeyboardInterrupt
    return results


def test_a_resumed_scan_judges_only_what_is_new_or_changed(tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_SAVES", -1)
    proxy = Source("proxy", {"proxy": "contract P {}"}, logic=(Source("logic", {"logic": DOUBLER}),))
    sources = [proxy, Source("b", {"b": ESCROW}), Source("c", {"c": ESCROW}), Source("d", {"d": "\udcff"})]
    detector, output = shipped_detector(), tmp_path / "report.html"
    stopped_scan(output, sources[:3], detector, resume=False)
    sources[1] = Source("b", {"b": DOUBLER})
    expected, judged, judge = list(detector.scan_all(sources)), [], Detector.judge
    monkeypatch.setattr(
        Detector, "judge", lambda self, source: judged.append(source.id) or judge(self, source)
    )

    resumed = stopped_scan(output, sources, detector, resume=True)
    assert (resumed, judged) == (expected, ["b", "d"])
    assert [result.source.id for result in resumed] == ["logic", "b", "c", "d"]
    for other, resume in ((replace(detector, threshold=0.9), True), (detector, False)):
        judged.clear()
        stopped_scan(output, sources, other, resume)
        assert judged == ["proxy", "b", "c", "d"]


def test_a_killed_scan_leaves_no_worker_and_resumes_to_the_same_report(run, write_rows, tmp_path):
    table, output = write_rows(generated_rows(500)), tmp_path / "report.jsonl"
    command = ["scan", table, "--output", output]
    kept, saved = tmp_path / ".report.jsonl.progress", 0
    with psutil.Popen([sys.executable, "-m", "casper", *map(str, command), "--workers", "2"]) as process:
        while not saved and process.poll() is None:
            time.sleep(0.05)
            if kept.exists() and kept.stat().st_size > 20_000:
                with closing(sqlite3.connect(kept)) as database:
                    [saved] = database.execute("SELECT count(*) FROM done").fetchone()
        workers = process.children()
        process.send_signal(signal.SIGKILL)
    assert saved and not output.exists()
    deadline = time.monotonic() + 20
    while any(item.is_running() and item.status() != psutil.STATUS_ZOMBIE for item in workers):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    status, _, _ = run(*command, "--resume", "--workers", 1)
    assert [path.name for path in tmp_path.iterdir()] == ["report.jsonl"]
    assert (status, output.read_text()) == run("scan", table, "--format", "jsonl", "--workers", 1)[:2]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"not a database" * 99, "cannot hold the scan's progress"), (None, "newer release")],
)
def test_progress_that_cannot_be_used_is_refused_and_kept(content, cause, run, tmp_path):
    kept = tmp_path / ".report.csv.progress"
    with closing(sqlite3.connect(kept)) as database:
        database.execute("PRAGMA user_version = 99")
    kept.write_bytes(before := content or kept.read_bytes())
    status, _, errors = run("scan", EXAMPLES, "--output", tmp_path / "report.csv", "--resume")
    assert (status, cause in errors, kept.read_bytes()) == (2, True, before)
    assert "needs --output" in run("scan", EXAMPLES, "--resume")[2]


def test_a_batch_gives_the_results_of_a_scan():
    batch = {"ID": np.array([7, 8, 9]), "source": np.array([DOUBLER, ESCROW, None], object)}
    columns = ScanBatch()(batch)
    assert (columns["id"], columns["verdict"]) == (["7", "8", "9"], ["ponzi", "not_ponzi", "not_assessed"])
    assert np.isnan(columns["probability"]).tolist() == [False, False, True]
    assert json.loads(columns["result"][0])["reason"] == shipped_detector().scan(DOUBLER).reason
    with pytest.raises(InputError, match="no `source` column"):
        ScanBatch()({"code": [DOUBLER]})
