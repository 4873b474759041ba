from collections import Counter
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from histories import (
    CONTRACTS,
    ETHER,
    PEOPLE,
    TARGET,
    Call,
    bigquery,
    blockscout_api,
    cryo,
    random_history,
    txlist,
    txlistinternal,
    write_csv,
    write_parquet,
)
from listing import BEFORE, augmented, class_totals, features_of, listed_paths, messages, top_k

from casper import InputError
from casper.graph import (
    Augmentation,
    account_features,
    augment,
    count_paths,
    merging,
    read_merged_graph,
    weighted_paths,
)

CROWD = [f"0x{number:040x}" for number in range(1, 120)]


def merged(graph, target, order=None):
    return {(name, accounts): weight for name, accounts, weight in weighted_paths(graph, target, order)}


def random_features(graph):
    matrix = np.random.default_rng(0).normal(size=(len(graph.addresses), 3))
    return matrix, dict(zip(graph.addresses, matrix, strict=True))


@pytest.mark.parametrize("seed", range(25))
def test_counts_and_weights_equal_a_listing(seed, graph_of):
    calls = random_history(seed)
    graph = graph_of(calls)
    for order, before in BEFORE.items():
        for target in CONTRACTS:
            expected = listed_paths(calls, target, before)
            assert count_paths(graph, target, order) == class_totals(expected)
            assert merged(graph, target, order) == expected


def test_the_random_histories_reach_every_class():
    assert all(class_totals(listed_paths(random_history(0), TARGET, BEFORE["timestamp"])).values())


@pytest.mark.parametrize("export", [blockscout_api, bigquery, cryo])
def test_other_numberings_give_the_same_order(export, graph_of):
    calls = random_history(1)
    assert merged(graph_of(calls, export), TARGET) == listed_paths(calls, TARGET, BEFORE["position"])


@pytest.mark.parametrize("seed", range(40))
def test_augmented_features_equal_a_listing(seed, graph_of, monkeypatch):
    random = Random(seed)
    monkeypatch.setattr(merging, "_CALLERS_IN_BLOCK", random.choice([2, 60]))
    calls = random_history(seed, people=random.choice([PEOPLE, CROWD[:12]]))
    settings = Augmentation(
        order=random.choice(list(BEFORE)),
        keep=random.choice([0.07, 0.3, 0.5, 1]),
        refine=random.random() < 0.7,
        metapaths=random.choice(["p1", "p2", "p1+p2", "p1+p2"]),
        pooled=random.random() < 0.5,
        combine=random.choice(["concatenate", "concatenate", "sum"]),
    )
    graph = graph_of(calls)
    matrix, by_address = random_features(graph)
    result = augment(graph, matrix, CONTRACTS, settings).features
    np.testing.assert_allclose(result, augmented(calls, by_address, CONTRACTS, settings), atol=1e-10)
    assert result.shape[1] == len(settings.column_names("xyz"))


def test_the_share_kept_includes_ties(graph_of):
    calls = random_history(3, people=CROWD)
    graph = graph_of(calls)
    paths = listed_paths(calls, TARGET, BEFORE["position"])
    kept, every = (sum(name < "p2" for name, _ in part) for part in (top_k(paths, 0.3, True), paths))
    share = augment(graph, random_features(graph)[0], [TARGET], Augmentation(keep=0.3)).kept_share["p1"]
    assert share.tolist() == [kept / every]
    assert share[0] > 0.3


def test_a_target_does_not_depend_on_the_others(graph_of):
    graph = graph_of(random_history(2))
    matrix, _ = random_features(graph)
    together = augment(graph, matrix, [*CONTRACTS[::-1], TARGET, PEOPLE[0]]).features
    np.testing.assert_array_equal(together[2:4], [augment(graph, matrix, [TARGET]).features[0]] * 2)
    assert not together[4, 3:].any()


@pytest.mark.parametrize("seed", range(10))
def test_account_features_equal_their_definitions(seed, graph_of):
    calls = random_history(seed)
    graph = graph_of(calls)
    expected = [features_of(calls, address) for address in graph.addresses]
    np.testing.assert_allclose(account_features(graph), expected, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_as_of_equals_a_history_that_ends_there(seed, graph_of):
    calls = random_history(seed)
    moment = calls[len(calls) // 5].timestamp
    # No account is declared, so what makes one a contract must not come from after the cut-off either.
    cut = graph_of(calls, contracts=[TARGET]).as_of(moment)
    short = graph_of([call for call in calls if call.timestamp <= moment], contracts=[TARGET])
    nodes = cut.nodes(short.addresses)
    assert cut.is_contract[nodes].tolist() == short.is_contract.tolist()
    assert merged(cut, TARGET) == merged(short, TARGET)
    np.testing.assert_allclose(account_features(cut)[nodes], account_features(short), atol=1e-12)


def test_a_deposit_pairs_with_its_own_payout_except_in_the_papers_order(graph_of):
    deposit = Call("0x01", 10, 0, (), PEOPLE[0], TARGET, ETHER)
    graph = graph_of([deposit, replace(deposit, trace=(0,), sender=TARGET, receiver=PEOPLE[1])])
    assert count_paths(graph, TARGET)["p11"] == 1
    assert count_paths(graph, TARGET, "timestamp")["p11"] == 0


def export_without(*columns):
    def export(calls, folder):
        for name, rows in (("a.csv", txlist(calls)), ("b.csv", txlistinternal(calls))):
            write_csv(folder / name, [{k: v for k, v in row.items() if k not in columns} for row in rows])

    return export


def test_the_hash_stands_in_for_a_missing_index(graph_of):
    calls = random_history(4)
    expected = listed_paths(
        calls, TARGET, lambda a, b: (a.block, a.hash, a.trace) < (b.block, b.hash, b.trace)
    )
    assert merged(graph_of(calls, export_without("transactionIndex")), TARGET) == expected


def test_timestamps_alone_allow_ties(graph_of):
    calls = random_history(4)
    graph = graph_of(calls, export_without("blockNumber"))
    assert merged(graph, TARGET) == listed_paths(calls, TARGET, BEFORE["timestamp_ties"])
    with pytest.raises(InputError, match="needs block numbers"):
        count_paths(graph, TARGET, "position")


def test_a_missing_feature_spreads_only_along_kept_paths(graph_of):
    deposit = Call("0x02", 11, 0, (), PEOPLE[0], TARGET, ETHER)
    payout = replace(deposit, trace=(0,), sender=TARGET, receiver=PEOPLE[0])
    graph = graph_of([replace(payout, hash="0x01", block=10, receiver=PEOPLE[1]), deposit, payout])
    matrix = np.ones((len(graph.addresses), 1))
    matrix[graph.nodes([PEOPLE[1]])] = np.nan
    assert augment(graph, matrix, [TARGET]).features[0, :3].tolist() == [1, 3, 0]


@pytest.fixture
def merged_folder(tmp_path):
    def write(calls, scale=1):
        counts, wei = Counter(), Counter()
        for call in messages(calls):
            for relation in ["call"] * (call.receiver in CONTRACTS) + ["trans"] * (call.wei > 0):
                counts[call.sender, call.receiver, relation] += scale
                wei[call.sender, call.receiver, relation] += call.wei
        names = ("from", "to", "relation", "count", "value_eth")
        edges = [
            dict(zip(names, (*edge, count, wei[edge] / ETHER), strict=True)) for edge, count in counts.items()
        ]
        nodes = [{"address": a, "type": "ca" if a in CONTRACTS else "eoa"} for a in CONTRACTS + PEOPLE]
        write_parquet(tmp_path / "edges.parquet", edges)
        write_parquet(tmp_path / "nodes.parquet", nodes)
        return tmp_path

    return write


def test_a_merged_graph_gives_the_timeless_paths(merged_folder):
    calls = [replace(call, wei=ETHER * (call.wei > 0)) for call in random_history(5)]
    graph = read_merged_graph(merged_folder(calls))
    matrix, by_address = random_features(graph)
    settings = Augmentation(order="none", keep=0.5)
    expected = augmented(calls, by_address, CONTRACTS, settings)
    np.testing.assert_allclose(augment(graph, matrix, CONTRACTS, settings).features, expected)
    features = account_features(graph)
    np.testing.assert_allclose(
        features[:, :14], [features_of(calls, a)[:14] for a in graph.addresses], atol=1e-12
    )
    assert np.isnan(features[:, 14]).all()
    with pytest.raises(InputError, match="use MFAug"):
        augment(graph, matrix, CONTRACTS)
    with pytest.raises(InputError, match="needs timestamps"):
        graph.as_of("2024-01-01")


def test_counts_stay_exact_past_32_and_53_bits_and_stop_at_64(merged_folder):
    calls, scale = random_history(5), 100_003
    small = class_totals(listed_paths(calls, TARGET, BEFORE["none"]))
    expected = {name: count * scale ** (1 + int(name[1])) for name, count in small.items()}
    assert count_paths(read_merged_graph(merged_folder(calls, scale)), TARGET) == expected
    with pytest.raises(InputError, match="too many paths"):
        count_paths(read_merged_graph(merged_folder(calls, 10**7)), TARGET)


def test_too_many_pairs_are_refused(graph_of, monkeypatch):
    monkeypatch.setattr(merging, "MOST_PAIRS", 10)
    graph = graph_of(random_history(0))
    with pytest.raises(InputError, match="over the limit"):
        augment(graph, random_features(graph)[0], [TARGET])
