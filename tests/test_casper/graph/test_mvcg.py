import math
from itertools import pairwise, product

import numpy as np
import pytest
import torch
from histories import CONTRACTS, random_history
from scipy import sparse

from casper.graph.detectors.inputs import Inputs
from casper.graph.detectors.mvcg.contrast import TEMPERATURE, contrastive_loss
from casper.graph.detectors.mvcg.model import MultiView, _Encoded
from casper.graph.detectors.mvcg.views import build_views, on_paths
from casper.graph.detectors.mvcg.weighting import ViewWeights


@pytest.mark.parametrize(("length", "seed"), list(product((2, 3), range(3))))
def test_a_view_has_the_edges_of_the_listed_paths(length, seed):
    steps, expected = np.random.default_rng(seed).random((length, 7, 7)) < 0.15, np.zeros((7, 7))
    for path in product(range(7), repeat=length + 1):
        if all(step[edge] for step, edge in zip(steps, pairwise(path), strict=True)):
            expected[path[:-1], path[1:]] = 1
    found = on_paths(*(sparse.csr_array(step * 1.0) for step in steps))
    assert expected.any() and (found.toarray() == expected).all() and found.nnz == expected.sum()


def test_invitations_match_the_listed_ones(graph_of):
    calls = random_history(1, transactions=6)
    graph = graph_of(calls)
    moved = {tuple(graph.nodes([call.sender, call.receiver])) for call in calls if call.moved}
    invitations = [
        (payer, payee)
        for (payer, contract), (same, payee) in product(moved, moved)
        if contract == same and graph.is_contract[[payer, contract, payee]].tolist() == [False, True, False]
    ]
    features = np.random.default_rng(0).random((len(graph.addresses), 1))
    views = build_views(Inputs(graph, tuple(CONTRACTS)))
    assert len(views) == 5 and invitations
    for node, row in enumerate(views["invitation"].describe(features)):
        expected = [features[node, 0]]
        for ends in ([b for a, b in invitations if a == node], [a for a, b in invitations if b == node]):
            expected += [features[ends].mean() if ends else 0, math.log1p(len(ends))]
        assert row == pytest.approx(expected)


@pytest.mark.parametrize("views", [1, 3])
def test_the_contrastive_loss_matches_a_loop(views):
    first, second = torch.randn(2, views, 4, 5, generator=torch.Generator().manual_seed(0))

    def info_nce(a, b):
        chances = [
            [math.exp(torch.cosine_similarity(x, y, 0) / TEMPERATURE) for y in second[b]] for x in first[a]
        ]
        return np.mean([-math.log(row[i] / sum(row)) for i, row in enumerate(chances)])

    across = [info_nce(a, b) for a, b in product(range(views), repeat=2) if a != b]
    expected = 0.7 * np.mean([info_nce(a, a) for a in range(views)]) + 0.3 * np.mean(across or 0)
    assert contrastive_loss(first, second).item() == pytest.approx(expected, rel=1e-5)


def test_the_agent_moves_the_weight_to_the_view_that_is_rewarded():
    agent = ViewWeights(5, seed=0)
    for _ in range(300):
        agent.step(lambda weights: weights[3])
    assert agent.weights.sum() == pytest.approx(1) and agent.weights[3] > 0.6


@pytest.mark.parametrize("is_on", [True, False])
def test_each_ablation_turns_its_part_off(is_on):
    torch.manual_seed(0)
    views = [_Encoded(torch.randn(6, 3), torch.tensor([[4, 5], [0, 1]])) for _ in range(3)]
    network = MultiView(views, 4, 0, tuned=is_on, contrasted=is_on)
    assert (network.training_loss(lambda logits: logits.sum() * 0) > 0) == is_on
    for _ in range(5):
        network.eval().validated_logits(lambda logits: logits.sum())
    assert (np.ptp(network.agent.weights) > 0) == is_on
