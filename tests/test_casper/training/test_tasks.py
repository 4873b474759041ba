import json
import pickle

import numpy as np
import pytest
from samples import generated_contract, generated_rows
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

from casper import CasperClassifier, Detector, InputError
from casper.encoder.model import GraphEncoder
from casper.sources import Source
from casper.sources.contracts import find_candidates
from casper.training.fine_tuning import FineTuned

CLASSES = ["Safe", "Queue", "Drain"]


def classed_rows(count, start=0):
    def source(seed):
        text = generated_contract(seed, seed % 3 == 1)
        return text.replace("require(", "selfdestruct(line[0]); require(") if seed % 3 == 2 else text

    return [{"source": source(seed), "label": CLASSES[seed % 3]} for seed in range(start, start + count)]


def columns(rows):
    return [row["source"] for row in rows], np.array([row["label"] for row in rows])


def test_a_task_of_three_classes_reports_its_own_labels(run, write_rows, tiny_encoder, tmp_path):
    options = ["--task", "fraud", "--negative", "safe", "--encoder", tiny_encoder]
    assert run("train", write_rows(classed_rows(18)), *options, "--output", tmp_path)[0] == 0
    unseen = classed_rows(6, start=60)
    results = [Detector.load(tmp_path).scan(row["source"]) for row in unseen]
    assert [result.verdict for result in results] == CLASSES * 2
    assert "ponzi" not in json.dumps([result.to_dict() for result in results]).lower()
    figures = json.loads(run("evaluate", write_rows(unseen), "--model", tmp_path, "--format", "json")[1])
    assert figures["f1_by_class"] == dict.fromkeys(CLASSES, 1)
    assert (
        "'other' cannot be a label"
        in run("evaluate", write_rows([unseen[0] | {"label": "other"}]), "--model", tmp_path)[2]
    )


def test_cross_validation_of_three_classes(run, write_rows, tiny_encoder):
    options = ["--task", "fraud", "--negative", "safe", "--encoder", tiny_encoder, "--format", "json"]
    assert json.loads(run("evaluate", write_rows(classed_rows(18)), *options)[1])["macro_f1"] > 0.8


@pytest.mark.parametrize(
    ("labels", "options", "cause"),
    [
        (["a", "a"], [], "two classes"),
        ([0, 1, "maybe"], [], "'maybe'"),
        (["a", "b"], ["--negative", "c"], "'c'"),
    ],
)
def test_bad_classes_are_refused(labels, options, cause, run, write_rows, tmp_path):
    rows = write_rows([{"source": "contract C {}", "label": label} for label in labels])
    status, _, errors = run("train", rows, "--task", "fraud", *options, "--output", tmp_path)
    assert (status, cause in errors, list(tmp_path.iterdir())) == (2, True, [])


def test_the_estimator_in_scikit_learns_tools(tiny_encoder):
    sources, labels = columns(generated_rows(12))
    model = CasperClassifier(tiny_encoder, rounds=1)
    assert clone(model).get_params() == model.get_params()
    assert cross_val_score(model, sources, labels, cv=2, scoring="roc_auc").tolist() == [1, 1]
    search = GridSearchCV(model, {"strength": np.array([1e-6, 10.0])}, cv=2, scoring="neg_log_loss").fit(
        sources, labels
    )
    assert search.best_params_ == {"strength": 10}
    assert pickle.loads(pickle.dumps(search.best_estimator_)).predict(sources).tolist() == labels.tolist()
    with pytest.raises(NotFittedError):
        model.predict(sources)


def test_the_estimator_with_unlabelled_rows_and_three_classes(tiny_encoder):
    sources, labels = columns(classed_rows(21))
    model = CasperClassifier(tiny_encoder, task="fraud", negative="Safe").fit(
        sources, [*labels[:15], *[-1] * 6]
    )
    assert model.classes_.tolist() == sorted(CLASSES)
    assert model.predict(sources).tolist() == labels.tolist()
    assert model.predict_proba(sources).sum(1) == pytest.approx(1)


def test_the_estimator_never_calls_unread_code_clean(tiny_encoder):
    model = CasperClassifier(tiny_encoder).fit(*columns(generated_rows(4)))
    with pytest.warns(UserWarning, match="could not be assessed"):
        assert model.predict(["not code", "contract C is Missing {}"]).tolist() == [1, 1]
    with pytest.raises(InputError, match="two classes"):
        model.fit(["a", "b"], [1, -1])


@pytest.mark.parametrize("labels", [[0, 1, np.nan], ["a", "b", None], [0, 1, 0.5]])
def test_the_estimator_makes_no_class_of_a_missing_or_fractional_label(labels):
    with pytest.raises(InputError, match="or -1 for none"):
        CasperClassifier().fit(["a", "b", "c"], labels)


def test_fine_tuning_learns_and_leaves_the_encoder_as_it_was(tiny_encoder):
    encoder, (sources, labels) = GraphEncoder.load(tiny_encoder), columns(generated_rows(12))
    tracings = (find_candidates(Source("", {"": source}))[0].tracing for source in sources)
    windows = [encoder.builder.windows(encoder.builder.settings.passages(tracing)) for tracing in tracings]
    before = encoder.embed(windows[:1])
    scores = (
        FineTuned(encoder).fit(windows[:8], labels[:8], np.ones(8), steps=15, rate=5e-3).scores(windows[8:])
    )
    assert (scores > 0).tolist() == (labels[8:] == 1).tolist()
    assert encoder.embed(windows[:1]).equal(before)
