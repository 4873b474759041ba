import numpy as np
import pytest
from sklearn.metrics import average_precision_score, f1_score

from casper.metrics import best_threshold, calibration_error, class_figures, measure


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
