import json

import numpy as np
import pytest
from samples import generated_rows
from scipy.optimize import minimize
from scipy.sparse import csr_array

from casper import Detector
from casper.training.bags import Bags
from casper.training.self_training import SelfTrainer, confident
from casper.training.settings import TrainSettings


def singles(points):
    return Bags(csr_array(np.array(points, float)), np.arange(len(points) + 1))


def test_only_confident_rows_are_labelled_and_classes_are_equal():
    probabilities = np.array([0.01, 0.02, 0.5, 0.95, 0.94, 0.03])
    negatives, positives = confident(probabilities, 0.95, np.array([5, 4, 3, 2, 1, 0]))
    assert (negatives.tolist(), positives.tolist()) == ([5], [3])


def test_a_round_minimises_equation_18():
    rng = np.random.default_rng(0)
    labels, guesses = np.arange(10) % 2, np.arange(40) % 2
    points, pool = (rng.normal(size=(len(y), 3)) + np.outer(2 * y - 1, [4, 0, 0]) for y in (labels, guesses))
    data = (singles(points), labels, np.ones(10))
    trainer = SelfTrainer(TrainSettings(confidence=0.6, rounds=1)).fit(*data).self_train(*data, singles(pool))

    def objective(theta):
        def mean_loss(x, y):
            return (np.maximum(0, 1 - (2 * y - 1) * (x @ theta[:3] + theta[3])) ** 2).mean()

        return mean_loss(points, labels) + 0.85 * mean_loss(pool, guesses) + theta @ theta / 20

    assert trainer.pseudo_counts == [20]
    assert trainer.model.coef_[0] == pytest.approx(minimize(objective, np.zeros(4)).x[:3], abs=5e-3)


def test_the_pool_teaches_a_feature_that_no_labelled_row_has():
    data = (singles([[1, 0, 0, 0], [0, 1, 0, 0]]), np.array([1, 0]), np.ones(2))
    unseen = singles([[0, 0, 1, 0], [0, 0, 0, 1]])
    trainer = SelfTrainer(TrainSettings(strength=10, confidence=0.9)).fit(*data)
    assert trainer.scores(unseen) == pytest.approx([0, 0], abs=1e-3)
    trainer.self_train(*data, singles([[1, 0, 1, 0], [0, 1, 0, 1]]))
    assert trainer.scores(unseen)[0] > 0.01 > -0.01 > trainer.scores(unseen)[1]
    assert trainer.pseudo_counts == [1]  # it stops when the pseudo-labels do not change


def test_a_source_is_its_highest_scoring_contract():
    helper, scheme = [1, 1, 0], [0, 0, 1]
    vectors = csr_array(np.array([helper, scheme, scheme, helper, helper], float))
    bags = Bags(vectors, np.array([0, 2, 3, 4, 5]))
    trainer = SelfTrainer(TrainSettings(strength=100)).fit(bags, np.array([1, 1, 0, 0]), np.ones(4))
    scores = trainer.scores(bags)
    assert scores[0] == scores[1] > 0.9 > -0.9 > scores[2]
    assert trainer.scores(bags.take(np.array([3, 0]))).tolist() == [scores[3], scores[0]]


def test_a_trained_model_judges_new_contracts(tiny_model):
    detector = Detector.load(tiny_model)
    rows = generated_rows(10, start=200)
    assert [detector.scan(row["source"]).flagged for row in rows] == [row["label"] == 1 for row in rows]
    assert json.loads((tiny_model / "casper.json").read_text())["training"]["pool"] == 10


def test_another_task_with_two_rows(run, write_rows, tiny_encoder, tmp_path):
    rows = generated_rows(2)
    assert (
        run("train", write_rows(rows), "--task", "trap", "--encoder", tiny_encoder, "--output", tmp_path)[0]
        == 0
    )
    assert [Detector.load(tmp_path).scan(row["source"]).verdict for row in rows] == ["not_trap", "trap"]


@pytest.mark.parametrize(
    ("labels", "cause"), [([1, 1], "label 0"), ([0, "maybe"], "'maybe'"), ([None, None], "no row has")]
)
def test_bad_labels_are_refused(labels, cause, run, write_rows, tmp_path):
    rows = [row | {"label": label} for row, label in zip(generated_rows(2), labels, strict=True)]
    status, _, errors = run("train", write_rows(rows), "--output", tmp_path / "model")
    assert (status, errors.count("\n")) == (2, 1)
    assert cause in errors
    assert not list(tmp_path.iterdir())
