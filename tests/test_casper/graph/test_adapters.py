import numpy as np
import pytest
from histories import CONTRACTS, PEOPLE, TARGET, random_history
from listing import augmented, features_of, messages
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from casper import InputError
from casper.graph import Augmentation
from casper.graph.adapters import HFAug, MFAug, TMFAug

CALLS = random_history(7)


@pytest.fixture
def graph(graph_of):
    return graph_of(CALLS)


def expected_rows(calls, **settings):
    raw = {address: np.array(features_of(calls, address)) for address in CONTRACTS + PEOPLE}
    scaled = {address: np.sign(row) * np.log1p(abs(row)) for address, row in raw.items()}
    return augmented(calls, scaled, CONTRACTS, Augmentation(**settings))


def test_each_adapter_equals_a_listing(graph):
    for adapter, settings in [
        (TMFAug(graph), {"order": "position"}),
        (MFAug(graph, keep=0.5), {"order": "none", "keep": 0.5}),
        (TMFAug.paper(graph, CONTRACTS), {"order": "timestamp", "pooled": True}),
    ]:
        fitted = clone(adapter).fit(CONTRACTS[:1])
        rows = np.concatenate([fitted.transform([address]) for address in CONTRACTS])
        np.testing.assert_allclose(rows, expected_rows(CALLS, **settings), atol=1e-9)
        assert len(fitted.get_feature_names_out()) == rows.shape[1] == 53


def test_the_cut_off_applies_to_features_and_paths(graph):
    moment = CALLS[len(CALLS) // 2].timestamp
    expected = expected_rows([call for call in CALLS if call.timestamp <= moment], order="position")
    np.testing.assert_allclose(TMFAug(graph, as_of=moment).fit_transform(CONTRACTS), expected, atol=1e-9)


def test_k_is_tuned_inside_a_pipeline_on_any_features(graph):
    embedding = np.random.default_rng(0).normal(size=(len(graph.addresses), 4))
    pipeline = make_pipeline(TMFAug(graph, embedding), LogisticRegression())
    addresses, labels = CONTRACTS[:2] * 4, [1, 0] * 4
    search = GridSearchCV(pipeline, {"tmfaug__keep": [0.1, 1]}, cv=2, error_score="raise").fit(
        addresses, labels
    )
    assert search.predict(addresses).tolist() == labels


def possible_walks(target, walk):
    """The accounts of every walk that HFAug may take."""
    sent = messages(CALLS)
    calls = {(c.sender, c.receiver) for c in sent if c.receiver in CONTRACTS}
    payouts = {(c.sender, c.receiver) for c in sent if c.wei and c.receiver in PEOPLE}
    deposits = {(c.sender, c.receiver) for c in sent if c.wei and c.receiver in CONTRACTS}
    if walk == "called":
        walks, steps = [[a, b] for a, b in calls if b == target and a in PEOPLE], [payouts, deposits]
    else:
        walks, steps = [[target]], [calls, payouts, calls if walk == "contract" else deposits]
    for step in steps:
        walks = [longer for w in walks for longer in [[*w, b] for a, b in step if a == w[-1]] or [w]]
    return {tuple(sorted(w)) for w in walks}


@pytest.mark.parametrize(
    ("walk", "target"), [("called", TARGET), ("contract", TARGET), ("account", PEOPLE[0])]
)
def test_hfaug_sums_one_seeded_walk(walk, target, graph):
    taken = set()
    for seed in range(30):
        adapter = HFAug(graph, np.eye(len(graph.addresses)), walk=walk, random_state=seed).fit()
        visits = adapter.transform([target])[0]
        assert adapter.transform([CONTRACTS[1], target])[1].tolist() == visits.tolist()
        taken.add(tuple(np.repeat(graph.addresses, visits.astype(int))))
    assert len(taken) > 5
    assert taken <= possible_walks(target, walk)


def test_hfaug_scales_the_account_features(graph):
    visits = HFAug(graph, np.eye(len(graph.addresses))).fit_transform([TARGET])
    sums = visits @ [features_of(CALLS, address) for address in graph.addresses]
    np.testing.assert_allclose(HFAug(graph).fit_transform([TARGET]), 2 / np.pi * np.arctan(sums), atol=1e-9)


@pytest.mark.parametrize(
    ("settings", "samples", "cause"),
    [
        ({"keep": 10}, [TARGET], "such as 0.1"),
        ({"order": "time"}, [TARGET], "must be one of"),
        ({"features": np.ones((2, 2))}, [TARGET], "a row for each"),
        ({"pool": CONTRACTS[1:]}, [TARGET], "must be in `pool`"),
        ({"as_of": "01/02/2024"}, [TARGET], "nor a date like"),
        ({}, ["0x" + "9" * 40], "in none of the transactions"),
        ({}, np.ones((8, 15)), "must list addresses"),
    ],
)
def test_misuse_is_named(settings, samples, cause, graph):
    with pytest.raises(InputError, match=cause):
        TMFAug(graph, **settings).fit_transform(samples)
