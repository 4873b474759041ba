import json

import numpy as np
import pytest
from labelled_graphs import CONTRACTS, contract, write_histories
from samples import generated_contract

from casper.detection.fusion import MOST_SHIFT, Stack
from casper.evaluation import code_side, fusion
from casper.evaluation.fusion import fit_stack, for_scanning, fusion_figures
from casper.graph.detectors.data import LabelledGraph
from casper.graph.detectors.interface import Training
from casper.graph.profile_model import logistic
from casper.training.fitting import Fitter


@pytest.fixture(scope="module")
def histories(tmp_path_factory):
    return write_histories(tmp_path_factory.mktemp("histories"))


def test_the_stack_recovers_the_odds_that_made_the_labels():
    random = np.random.default_rng(0)
    code, history = random.normal(size=(2, 20_000))
    labels = (random.random(20_000) < logistic(2 * code + history / 2 - 1)).astype(int)
    code[0] = np.nan
    stack = fit_stack(logistic(code), logistic(history), Training(labels, np.arange(20_000)))
    assert [stack.code_weight, stack.history_weight, stack.bias] == pytest.approx([2, 0.5, -1], abs=0.08)


def test_in_a_scan_a_history_that_says_nothing_leaves_the_code_as_it_is():
    training = Training(np.array([1, 0, 0, 0, -1]), np.arange(5))
    stack = for_scanning(Stack(3, 2, 5), training)
    assert stack.probabilities(np.array([0.3, 0.5]), np.array([0.25, 1])) == pytest.approx(
        [0.3, logistic(MOST_SHIFT)]
    )
    assert for_scanning(Stack(3, -2, 5), training).history_weight == 0


def test_nothing_that_the_stack_learns_from_has_seen_the_test_fold(histories, monkeypatch):
    data, stacked = LabelledGraph.read(histories), []
    folds = data.given_folds

    def mark(hidden):
        """A probability that tells which folds its model did not see."""
        return np.full(len(folds), sum(2 ** int(fold) for fold in set(folds[hidden])) / 10)

    class Code:
        has_source = np.ones(len(folds), bool)

        def without(self, hidden, table_folds, seed):
            assert set(table_folds) == set(folds[hidden])
            return mark(hidden), 0.5

    monkeypatch.setattr(fusion, "fit_stack", lambda *given: stacked.append(given) or Stack(1, 1, 0))
    fusion_figures(data, lambda training: mark(training.labels == -1), Code(), folds, 0)
    for test, (code, history, training) in zip("012", stacked[::2], strict=True):
        assert training.rows.tolist() == np.flatnonzero(folds != test).tolist()
        expected = [mark(np.isin(folds, [test, folds[row]]))[0] for row in training.rows]
        assert code[training.rows].tolist() == history[training.rows].tolist() == expected


def test_the_command_compares_the_sides_with_a_code_model_that_lacks_the_test_fold(
    run, histories, write_rows, tiny_encoder, monkeypatch
):
    data, trained_on = LabelledGraph.read(histories), []
    rows = [
        {
            "id": contract(n),
            "source": generated_contract(n, n % 2) if n != 3 else "0x6080",
            "label": n % 2,
            "label_reviewed": None if n == 2 else n % 2,
            "family": int(data.families[n]),
        }
        for n in range(2, CONTRACTS)
    ]
    rows.append(rows[0] | {"id": "a relative with no transactions"})

    def fitter(examples, training, settings):
        trained_on.append(set(examples.ids[training]))
        return Fitter(examples, training, settings)

    load = code_side.GraphEncoder.load
    monkeypatch.setattr(code_side.GraphEncoder, "load", lambda _: load(tiny_encoder))
    monkeypatch.setattr(code_side, "Fitter", fitter)
    options = ["--method", "fused", "--sources", write_rows(rows), "--format", "json"]
    status, output, error = run("graph", "evaluate", histories, *options)
    assert status == 0, error
    figures = json.loads(output)
    assert figures["auprc"] == figures["fused"]["auprc"]
    assert figures["fused_unbounded"]["f1"] > figures["code_only"]["f1"] > 0.8
    assert [figures[key]["rows"] for key in ("code_only", "transactions_only", "fused")] == [28] * 3
    assert [figures[key]["not_assessed"] for key in ("code_only", "fused_unbounded")] == [1 / 28, 0]
    assert figures["label_reviewed"]["fused"]["rows"] == 27
    seen_folds = [set(data.given_folds[np.isin(data.addresses, list(ids))]) for ids in trained_on]
    assert sorted(map(len, seen_folds)) == [1] * 6 + [2] * 6
    assert all(("a relative with no transactions" in ids) == (contract(2) in ids) for ids in trained_on)


def test_sources_of_other_contracts_are_refused(run, histories, table):
    status, _, error = run("graph", "evaluate", histories, "--method", "fused", "--sources", table)
    assert status == 2 and "whose `id` is the contract's address" in error
