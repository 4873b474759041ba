import json
from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from histories import PEOPLE, TARGET, ledger
from labelled_graphs import write_histories, write_merged
from samples import DATA, needs_data
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from casper import InputError
from casper.cli import graph_evaluate
from casper.graph.detectors import descent, embeddings
from casper.graph.detectors.data import LabelledGraph
from casper.graph.detectors.embeddings import Embedding, transfer_weights, walks
from casper.graph.detectors.evaluation import cross_validate
from casper.graph.detectors.figures import mean_figures, recall_at_k
from casper.graph.detectors.history import fit_profile_model
from casper.graph.detectors.inputs import Inputs, manual_features
from casper.graph.detectors.interface import Training, best_of
from casper.graph.detectors.methods import DETECTORS, Method
from casper.graph.detectors.sampling import strongest
from casper.graph.detectors.shared_accounts import votes


@pytest.fixture(scope="module")
def histories(tmp_path_factory):
    return write_histories(tmp_path_factory.mktemp("histories"))


@pytest.fixture(scope="module")
def data(histories):
    return LabelledGraph.read(histories)


@pytest.fixture(autouse=True)
def short_runs(monkeypatch):
    monkeypatch.setattr(descent, "MOST_EPOCHS", 12)
    monkeypatch.setattr(embeddings, "_WALKS_PER_TARGET", 4)


def first_fold(data):
    test = data.given_folds == "0"
    return Training(data.labels, data.families).without(test), test


@pytest.mark.parametrize("name", DETECTORS)
def test_every_detector_learns_from_the_labels_that_it_is_given(data, name):
    (training, test), scorer = first_fold(data), Method(name).prepare(data, 0)
    assert recall_at_k(data.labels[test], scorer(training)[test]) > 0.8
    if name in ("svm", "line-rf", "gcn", "mvcg-sps", "history", "shared-accounts"):  # one of each kind
        flipped = replace(training, labels=np.where(test, -1, 1 - data.labels))
        assert recall_at_k(data.labels[test], scorer(flipped)[test]) < 0.2


@pytest.mark.parametrize(
    "method", [Method("mvcg-sps", "tmfaug"), Method("line-svm", "hfaug", whole_graph=True)]
)
def test_a_seed_repeats_its_scores_and_another_does_not(histories, method):
    def scores(seed):
        data = LabelledGraph.read(histories)  # a new graph, so that nothing is cached
        return method.prepare(data, seed)(replace(first_fold(data)[0], seed=seed))

    first = scores(0)
    assert np.allclose(first, scores(0), 1e-3, 0) and not np.allclose(first, scores(1), 1e-3, 0)


@pytest.mark.parametrize("split", ["family", "random"])
def test_no_detector_is_given_a_label_of_the_fold_that_it_scores(data, monkeypatch, split):
    monkeypatch.setitem(DETECTORS, "cheat", lambda inputs: lambda training: (training.labels != -1) * 1.0)
    figures = cross_validate(data, Method("cheat"), split)
    assert (figures["rows"], figures["true_positives"], figures["false_positives"]) == (30, 0, 0)


def test_only_random_folds_split_a_family(data):
    unfolded = replace(data, given_folds=np.full(30, ""))
    for split, is_whole in (("family", True), ("random", False)):
        pairs = set(zip(data.families, unfolded.folds(split, 0), strict=True))
        assert (len(pairs) == len(set(data.families))) == is_whole


def test_a_choice_is_made_on_unseen_training_rows(data):
    training, _ = first_fold(data)

    def right_where_taught(known):
        return np.where(known.labels == -1, 1 - data.labels, data.labels) * 0.9 + 0.05

    def modest(known):
        return data.labels * 0.2 + 0.4

    assert best_of([right_where_taught, modest])(training) == pytest.approx(modest(training))


def test_each_kind_of_features_differs_and_only_the_rows_are_augmented(data):
    inputs = [Inputs(data.graph, tuple(data.addresses), kind) for kind in ("raw", "hfaug", "mfaug", "tmfaug")]
    raw, *augmented = map(manual_features, inputs)
    assert len({features.tobytes() for features in (raw, *augmented)}) == 4
    others = ~np.isin(np.arange(len(raw)), inputs[0].targets)
    assert all((features[others, : raw.shape[1]] == raw[others]).all() for features in augmented)


def test_walks_take_steps_as_node2vec_defines_them():
    weights = np.array([[0, 1, 2, 0], [1, 0, 1, 3], [2, 1, 0, 0], [0, 3, 0, 0]], float)
    embedding, random = Embedding(back=0.5, outward=4), np.random.default_rng(0)
    paths = walks(sparse.csr_array(weights), np.zeros(4000, int), embedding, random)
    seen = Counter(zip(paths[:, :-2].ravel(), paths[:, 1:-1].ravel(), paths[:, 2:].ravel(), strict=True))
    for before, here in np.argwhere(weights):
        bias = [2 if after == before else 1 if weights[before, after] else 0.25 for after in range(4)]
        counts = np.array([seen[before, here, after] for after in range(4)])
        assert counts / counts.sum() == pytest.approx(weights[here] * bias / (weights[here] @ bias), abs=0.02)


def test_trans2vec_weighs_a_pair_by_its_total_and_its_last_transfer(graph_of):
    first, second = PEOPLE[:2]
    graph = graph_of(ledger([(first, 1), (first, 0), (second, 9), (second, 0), (first, 7)]))
    weights = transfer_weights(Inputs(graph, (TARGET,))).toarray()
    assert weights[graph.nodes([TARGET])[0], graph.nodes([first, second])].tolist() == [4, 3]


def test_strongest_keeps_the_largest_of_each_row():
    dense = np.random.default_rng(0).random((6, 9)).clip(0.5) - 0.5
    expected = [np.where(row >= np.sort(row)[-3], row, 0) for row in dense]
    assert (strongest(sparse.csr_array(dense), 3).toarray() == expected).all()


def test_a_training_row_gets_no_vote_from_its_own_family():
    training = Training(np.array([1, 1, 0, -1]), np.array([0, 0, 1, 0]))
    found = votes(sparse.coo_array(np.arange(1.0, 17).reshape(4, 4)), training)
    assert found[:, :2].tolist() == [[3, 0], [7, 0], [0, 19], [15, 27]]


def test_the_stored_history_model_is_the_fitted_one():
    rows = np.random.default_rng(0).normal(3, 2, (40, 4))
    labels = (rows[:, 0] > 3).astype(int)
    model = fit_profile_model(rows, Training(labels, np.arange(40)))
    expected = LogisticRegression(C=0.3).fit(scale(rows), labels).predict_proba(scale(rows))[:, 1]
    assert model.probabilities(rows) == pytest.approx(expected, abs=1e-3)
    assert model.probabilities(rows.max(0) + 100) == model.probabilities(rows.max(0))


@pytest.mark.parametrize(
    ("scores", "expected"),
    [([9, 8, 1, 0], 0.5), ([9, 0, 8, 1], 1), ([9, 5, 5, 5], 2 / 3), ([np.nan, 1, 2, 0], 0.5)],
)
def test_recall_at_k(scores, expected):
    assert recall_at_k(np.array([1, 0, 1, 0]), np.array(scores, float)) == pytest.approx(expected)


def test_the_mean_over_seeds_reaches_nested_figures():
    runs = [{"code": {"f1": f1, "rows": 3, "intervals": {"f1": [0, f1]}}} for f1 in (0.5, 1.0)]
    expected = {"f1": 0.75, "rows": 3, "intervals": {"f1": [0, 0.75]}, "f1_by_seed": [0.5, 1.0]}
    assert mean_figures(runs) == {"code": expected}


def test_the_command_runs_the_timed_path_beside_a_baseline(run, histories):
    options = [
        "--method",
        "svm",
        "--features",
        "tmfaug",
        "--keep",
        0.1,
        1,
        "--seeds",
        0,
        1,
        "--format",
        "json",
    ]
    status, output, _ = run("graph", "evaluate", histories, *options)
    figures = json.loads(output)
    assert (status, figures["method"], figures["rows"], len(figures["f1_by_seed"])) == (0, "svm", 30, 2)
    assert min(figures[name] for name in ("f1", "accuracy", "auprc", "rec_k")) > 0.9
    assert figures["rf_baseline"]["f1"] > 0.9


def test_a_merged_graph_is_scored_without_time(run, data, tmp_path):
    command = ["graph", "evaluate", write_merged(data, tmp_path), "--method", "svm", "--features"]
    assert [line.split()[:2] for line in run(*command, "mfaug")[1].splitlines()[1:]] == [
        ["svm", "30"],
        ["rf_baseline", "30"],
    ]
    status, _, error = run(*command, "tmfaug")
    assert status == 2 and "use MFAug" in error


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--method", "magic"], "choose from svm"),
        (["--method", "fused"], "--sources"),
        (["--method", "history", "--features", "mfaug"], "features of its own"),
        (["--method", "rf", "--no-refine"], "go with --features"),
        (["--method", "rf", "--features", "mfaug", "--keep", 10], "such as 0.1"),
        (["--method", "rf", "--seeds", -1], "change --seeds"),
    ],
)
def test_bad_options_are_refused(run, histories, options, message):
    status, _, error = run("graph", "evaluate", histories, *options)
    assert status == 2 and message in error


@pytest.mark.parametrize(
    ("listing", "message"),
    [
        (None, "is not a labelled graph"),
        ("address\n{0}", "needs the columns"),
        ("address,label\n{0},1\n{1},1", "two classes"),
        ("address,label\n{0},1\n{1},yes", "must be 1, 0 or empty"),
        ("address,label\n{0},1\n{0},0", "twice"),
        ("address,label,fold\n{0},1,0\n{1},0,", "only some"),
    ],
)
def test_bad_labels_are_refused(tmp_path, listing, message):
    if listing:
        (tmp_path / "contracts.csv").write_text(listing.format(*PEOPLE) + "\n")
    with pytest.raises(InputError, match=message):
        LabelledGraph.read(tmp_path)


def test_a_missing_extra_is_named(run, histories, monkeypatch):
    monkeypatch.setattr("casper.extras.find_spec", lambda name: name != "datasets")
    assert "'.[graph,train]'" in run("graph", "evaluate", histories, "--method", "fused", "--sources", "x")[2]


def test_the_help_names_every_method():
    parts = {part for name in DETECTORS for part in name.split("-")}
    assert all(part in graph_evaluate._METHODS for part in parts)


@needs_data
def test_the_papers_graph_has_its_given_folds_and_no_time():
    data = LabelledGraph.read(DATA / "graph")
    assert set(zip(data.given_folds, data.labels, strict=True)) == set(product("01234", (0, 1)))
    assert len(set(zip(data.families, data.given_folds, strict=True))) == len(set(data.families))
    assert 0.7 < cross_validate(data, Method("rf"))["accuracy"] < 0.85  # more would mean a leak
