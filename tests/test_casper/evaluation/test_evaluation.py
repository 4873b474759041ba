import json

import numpy as np
import pytest
from samples import SOLIDITY_FILES, generated_rows, read
from sklearn.metrics import average_precision_score, f1_score

from casper.evaluation import cross_validation
from casper.evaluation.families import find_families, shingles, signature
from casper.evaluation.metrics import best_threshold, measure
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
    rows = {name: float(f1) for name, f1, *_ in map(str.split, output.splitlines()[1:])}
    assert (status, list(rows)) == (0, ["casper", "supervised_only", "tfidf_baseline"])
    assert min(rows.values()) > 0.9


def test_no_fold_trains_on_its_own_rows_or_their_relatives(run, write_rows, tiny_encoder, monkeypatch):
    tested = [row | {"fold": n // 4, "family": n} for n, row in enumerate(generated_rows(8))]
    same_fold, same_family = generated_rows(2, start=20)
    extra = [same_fold | {"fold": 0.0, "family": 50}, same_family | {"family": "4"}]
    pool = [{"source": augment(tested[0]["source"], "weak", 0)}, *generated_rows(1, start=30)]
    seen, fitter = [], cross_validation.Fitter

    def spy(examples, rows, settings):
        seen.append(rows.tolist())
        return fitter(examples, rows, settings)

    monkeypatch.setattr(cross_validation, "Fitter", spy)
    options = ["--also-train", write_rows(extra), "--unlabelled", write_rows(pool), "--encoder", tiny_encoder]
    assert run("evaluate", write_rows(tested), *options)[0] == 0
    assert seen == [[4, 5, 6, 7, 9, 11], [0, 1, 2, 3, 8, 10, 11]]
