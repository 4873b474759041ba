import json
import re

import numpy as np
import pytest
from samples import EXAMPLES, SOLIDITY_FILES, generated_rows, read
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import average_precision_score, f1_score

from casper import InputError
from casper.evaluation import cross_validation
from casper.evaluation.dates import read_moments
from casper.evaluation.disguise import disguise
from casper.families.grouping import _components, find_families
from casper.families.signatures import has_near_copy, shingles, signature
from casper.metrics import best_threshold, calibration_error, class_figures, measure
from casper.sources import Source
from solidity_aug import augment


@pytest.mark.parametrize("seed", range(5))
def test_metrics_equal_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    labels, families = rng.integers(2, size=60), rng.integers(20, size=60)
    scores = (0.3 * labels + 0.6 * rng.random(60) + 0.06).round(1)  # with ties
    weights = np.array([1 / (families == family).sum() for family in families])
    figures = measure(labels, scores, scores >= 0.5, families)
    assert figures["f1"] == pytest.approx(f1_score(labels, scores >= 0.5))
    assert figures["auprc"] == pytest.approx(average_precision_score(labels, scores))
    assert figures["f1_by_family"] == pytest.approx(f1_score(labels, scores >= 0.5, sample_weight=weights))
    best = max(f1_score(labels, scores >= cut, sample_weight=weights) for cut in scores)
    chosen = best_threshold(labels, scores, weights)
    assert f1_score(labels, scores >= chosen, sample_weight=weights) == pytest.approx(best)


def test_intervals_equal_a_plain_bootstrap_of_families():
    rng = np.random.default_rng(0)
    families = rng.integers(40, size=300)
    labels, flagged = rng.integers(2, size=40)[families], rng.integers(2, size=40)[families] == 1
    members = [np.flatnonzero(families == family) for family in range(40)]
    draws = (np.concatenate([members[i] for i in rng.integers(40, size=40)]) for _ in range(1500))
    plain = [
        2 * (labels[rows] & flagged[rows]).sum() / (labels[rows].sum() + flagged[rows].sum())
        for rows in draws
    ]
    intervals = measure(labels, flagged.astype(float), flagged, families)["intervals"]
    assert intervals["f1"] == pytest.approx(np.quantile(plain, [0.025, 0.975]), abs=0.03)


def test_calibration_error():
    probabilities = np.array([0.05, 0.05, 0.95, 1.0, np.nan])
    assert calibration_error(np.array([0, 1, 1, 1, 1]), probabilities) == pytest.approx((0.9 + 0.05) / 4)


def test_class_figures_equal_scikit_learn():
    truth, verdicts = np.random.default_rng(0).choice(["a", "b", "c"], size=(2, 50))
    assert class_figures(truth, verdicts)["macro_f1"] == pytest.approx(
        f1_score(truth, verdicts, average="macro")
    )


def test_rows_that_are_not_assessed():
    scores = np.array([0.9, np.nan, 0.8, 0.1, np.nan])
    figures = measure(np.array([1, 1, 0, 0, 0]), scores, scores > 0.5, None)
    assert [figures[name] for name in ("recall", "auprc", "false_alarm_rate", "not_assessed")] == [
        0.5,
        0.5,
        0.5,
        0.4,
    ]


def test_signatures_estimate_jaccard_similarity():
    for path in SOLIDITY_FILES:
        pair = [read(path)], [augment(read(path), "medium", 0)]
        first, second = (set(shingles(texts).tolist()) for texts in pair)
        estimate = (signature(pair[0]) == signature(pair[1])).mean()
        assert estimate == pytest.approx(len(first & second) / len(first | second), abs=0.15)


def test_near_copies_share_a_family():
    originals = [read(path) for path in SOLIDITY_FILES]
    copies = [augment(source, "weak", 0) + "contract X {}" for source in originals]
    families = find_families(np.stack([signature([source]) for source in originals + copies])).reshape(2, -1)
    assert len(set(families[0])) == len(originals)
    assert families[0].tolist() == families[1].tolist()
    signatures = [
        np.stack([signature([source]) for source in sources]) for sources in (copies, originals[:3])
    ]
    assert has_near_copy(*signatures).tolist() == [number < 3 for number in range(len(copies))]


@pytest.mark.parametrize("seed", range(5))
def test_components_equal_scipy(seed):
    links = np.random.default_rng(seed).integers(60, size=(2, 45))
    expected = connected_components(coo_array((np.ones(45), tuple(links)), (60, 60)), directed=False)[1]
    found = _components(60, links)
    assert (found[:, None] == found).tolist() == (expected[:, None] == expected).tolist()


def test_scoring_a_model(run, write_rows, tiny_model):
    rows = [*generated_rows(6, start=300), {"source": "", "label": 1}, {"source": "contract C {}"}]
    status, output, _ = run("evaluate", write_rows(rows), "--model", tiny_model, "--format", "json")
    figures = json.loads(output)
    assert (status, figures["rows"], figures["unlabelled"]) == (0, 7, 1)
    assert (figures["precision"], figures["recall"], figures["not_assessed"]) == (
        1,
        0.75,
        pytest.approx(1 / 7),
    )


def test_cross_validation_with_found_families(run, table, tiny_encoder):
    status, output, _ = run("evaluate", table, "--encoder", tiny_encoder)
    rows = {name: float(f1) for name, f1, *_ in map(str.split, output.splitlines()[1:4])}
    assert (status, list(rows)) == (0, ["casper", "supervised_only", "tfidf_baseline"])
    assert min(rows.values()) > 0.9


def test_no_fold_trains_on_its_own_rows_or_their_relatives(run, write_rows, tiny_encoder, fitted):
    tested = [row | {"fold": n // 4, "family": n} for n, row in enumerate(generated_rows(8))]
    same_fold, same_family = generated_rows(2, start=20)
    extra = [same_fold | {"fold": 0.0, "family": 50}, same_family | {"family": "4"}]
    pool = [{"source": augment(tested[0]["source"], "weak", 0)}, *generated_rows(1, start=30)]
    options = ["--also-train", write_rows(extra), "--unlabelled", write_rows(pool), "--encoder", tiny_encoder]
    assert run("evaluate", write_rows(tested), *options)[0] == 0
    assert [rows for rows, _ in fitted] == [[4, 5, 6, 7, 9, 11], [0, 1, 2, 3, 8, 10, 11]]


def test_a_model_knows_which_test_rows_it_has_seen(run, write_rows, tiny_model):
    seen = [row | {"source": augment(row["source"], "weak", 0)} for row in generated_rows(4)]
    rows = write_rows(seen + generated_rows(3, start=500))
    assert (
        json.loads(run("evaluate", rows, "--model", tiny_model, "--format", "json")[1])[
            "near_copies_in_training"
        ]
        == 4
    )


@pytest.fixture
def fitted(monkeypatch):
    """The training rows, and how many of them had a label, of each fit."""
    seen, fitter = [], cross_validation.Fitter

    def spy(examples, rows, settings):
        seen.append((rows.tolist(), int((examples.labels[rows] >= 0).sum())))
        return fitter(examples, rows, settings)

    monkeypatch.setattr(cross_validation, "Fitter", spy)
    return seen


def test_the_papers_split_with_label_fractions_and_a_plot(run, table, tiny_encoder, fitted, tmp_path):
    options = [
        "--split",
        "random",
        "--label-fractions",
        0.25,
        1,
        "--plot",
        tmp_path / "curve.svg",
        "--format",
        "json",
    ]
    figures = json.loads(run("evaluate", table, "--encoder", tiny_encoder, *options)[1])
    assert [(len(rows), labelled) for rows, labelled in fitted] == [(18, 6), (18, 18)]
    assert (figures["rows"], list(figures["label_fractions"])) == (6, ["0.25", "1"])
    assert figures["folds"]["random"]["pool"] == 12
    assert "tfidf_baseline" in (tmp_path / "curve.svg").read_text()


def test_a_split_by_date_trains_on_the_past(run, write_rows, tiny_encoder, fitted):
    rows = [row | {"Seen": f"{20 - n}/01/2018"} for n, row in enumerate(generated_rows(20))]
    rows[10]["Seen"] = None
    output = run(
        "evaluate", write_rows(rows), "--date-column", "seen", "--encoder", tiny_encoder, "--format", "json"
    )[1]
    assert fitted == [([*range(4, 10), *range(11, 20)], 15)]
    assert json.loads(output)["rows"] == 4


@pytest.mark.parametrize(
    "cells",
    [
        ["2018-02-01", "2018-01-13", None],
        ["2018-02-01T10:00:00Z", "2018/01/13", ""],
        ["01/02/2018", "13/01/2018", None],
        ["2/1/2018", "1/13/2018", None],
        ["1 Feb 2018", "Jan 13, 2018", None],
        [10_000_000, "999", None],
    ],
)
def test_dates_however_they_are_spelt(cells):
    later, earlier, missing = read_moments([Source("", columns={"date": text}) for text in cells], "date")
    assert later > earlier
    assert np.isnan(missing)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["01/02/2018", "03/01/2018"], "day or the month"),
        (["2018-01-01", "soon"], "SOON"),
        ([None], "no row has"),
    ],
)
def test_unclear_dates_are_refused(cells, cause):
    with pytest.raises(InputError, match=cause):
        read_moments([Source("", columns={"date": text}) for text in cells], "date")


def test_a_disguise_keeps_no_declared_name():
    words = set(re.findall(r"\w+", disguise(read(EXAMPLES / "doubler.sol"))))
    assert words.isdisjoint({"Doubler", "Entry", "queue", "owed", "account", "owner", "next"})
    assert {"transfer", "msg", "value", "balance"} <= words
