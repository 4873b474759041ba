import math
from itertools import permutations, product

import pytest
import torch
from torch.nn.functional import normalize

from casper.training.loss import PairContrastiveLoss, TripleContrastiveLoss, retrieval_accuracy
from casper.training.similarity import centroid, equiangular

RIDGE = 1e-3


def views(count, size, seed=0):
    generator = torch.Generator().manual_seed(seed)
    return torch.randn(3, count, size, generator=generator, dtype=torch.float64, requires_grad=True)


def closed_form(vectors, similarity=equiangular, **options):
    a, b, c = normalize(vectors, dim=1)
    return similarity(a @ b, b @ c, c @ a, **options)


def solved(vectors):
    units = normalize(vectors, dim=1)
    gram = units @ units.T + RIDGE * torch.eye(3, dtype=units.dtype)
    return (1 / torch.linalg.solve(gram, torch.ones(3, dtype=units.dtype)).sum() - RIDGE / 3).sqrt()


def looped_loss(a, b, c, temperature):
    scores = {
        (i, j, k): (solved(torch.stack([a[i], b[j], c[k]])) / temperature).exp()
        for i, j, k in product(range(len(a)), repeat=3)
    }
    negatives = sum(score for triple, score in scores.items() if len(set(triple)) > 1)
    return sum(-(scores[i, i, i] / (scores[i, i, i] + negatives)).log() for i in range(len(a))) / len(a)


@pytest.mark.parametrize("size", [3, 8, 128])
def test_similarity_is_the_cosine_to_the_equiangular_vector(size):
    for seed in range(20):
        units = normalize(views(1, size, seed)[:, 0], dim=1).detach()
        middle = normalize(torch.linalg.pinv(units) @ torch.ones(3, dtype=units.dtype), dim=0)
        assert torch.allclose(units @ middle, closed_form(units, ridge=0).expand(3), atol=1e-9)


DEGENERATE = {
    "identical": ([[1, 0, 0]] * 3, 1.0),
    "two equal": ([[1, 0, 0], [1, 0, 0], [0, 1, 0]], 0.707),
    "orthogonal": ([[1, 0, 0], [0, 1, 0], [0, 0, 1]], 0.577),
    "fan": ([[math.cos(math.radians(t)), math.sin(math.radians(t)), 0] for t in (0, 5, 10)], 0.993),
    "opposite": ([[1, 0, 0], [1, 0, 0], [-1, 0, 0]], 0.006),
}


@pytest.mark.parametrize("name", DEGENERATE)
def test_degenerate_triples(name):
    rows, expected = DEGENERATE[name]
    vectors = torch.tensor(rows, dtype=torch.float64, requires_grad=True)
    value = closed_form(vectors)
    assert value.item() == pytest.approx(expected, abs=1e-3)
    assert value.item() == pytest.approx(solved(vectors).item(), abs=1e-9)
    ours, theirs = (torch.autograd.grad(result, vectors)[0] for result in (value, solved(vectors)))
    assert torch.allclose(ours, theirs, atol=1e-6)


def test_centroid_is_the_mean_cosine_to_the_sum():
    units = normalize(views(1, 8)[:, 0], dim=1)
    assert torch.allclose(closed_form(units, centroid), (units @ normalize(units.sum(0), dim=0)).mean())


@pytest.mark.parametrize(("count", "size", "temperature"), [(2, 2, 2.0), (3, 3, 0.5), (5, 128, 0.05)])
def test_loss_and_gradients_equal_the_triple_loop(count, size, temperature):
    inputs = views(count, size)
    ours, theirs = TripleContrastiveLoss(temperature)(*inputs), looped_loss(*inputs, temperature)
    assert torch.allclose(ours, theirs, atol=1e-9)
    assert torch.allclose(
        torch.autograd.grad(ours, inputs)[0], torch.autograd.grad(theirs, inputs)[0], atol=1e-7
    )


def test_collapsed_views_give_chance():
    assert TripleContrastiveLoss()(*torch.ones(3, 8, 16)).item() == pytest.approx(
        math.log(8**3 - 8 + 1), abs=1e-3
    )


@pytest.mark.parametrize("size", [1, 2, 3, 128])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_values_and_gradients_stay_finite(size, dtype):
    inputs = views(8, size).detach().to(dtype)
    inputs[1, :3], inputs[2, 0], inputs[2, 1], inputs[:, 7] = inputs[0, :3], inputs[0, 0], -inputs[0, 1], 0
    inputs.requires_grad_()
    loss = TripleContrastiveLoss()(*inputs)
    assert loss.dtype == torch.float32
    assert loss.isfinite()
    assert torch.autograd.grad(loss, inputs)[0].isfinite().all()


def test_minimising_the_loss_aligns_the_views():
    inputs = views(8, 16)
    assert retrieval_accuracy(*inputs) < 0.5
    optimizer = torch.optim.Adam([inputs], lr=0.1)
    for _ in range(150):
        optimizer.zero_grad()
        TripleContrastiveLoss()(*inputs).backward()
        optimizer.step()
    assert retrieval_accuracy(*inputs) == 1


def test_bad_arguments():
    with pytest.raises(ValueError, match="at least 2"):
        TripleContrastiveLoss()(*views(1, 4))
    with pytest.raises(ValueError, match="temperature"):
        TripleContrastiveLoss(0)


@pytest.mark.parametrize("within_views", [False, True])
def test_pair_losses_equal_their_definition(within_views):
    views = torch.nn.functional.normalize(
        torch.randn(3, 4, 8, generator=torch.Generator().manual_seed(0)), dim=2
    )
    terms = []
    for own, other in permutations(views, 2):
        for i, anchor in enumerate(own):
            rivals = [*other, *(view for j, view in enumerate(own) if within_views and j != i)]
            terms.append(
                -torch.log((anchor @ other[i] / 0.1).exp() / sum((anchor @ z / 0.1).exp() for z in rivals))
            )
    torch.testing.assert_close(PairContrastiveLoss(0.1, within_views=within_views)(*views), sum(terms) / 24)


@pytest.mark.parametrize("triples", [1, 60])
def test_a_cube_in_slabs_equals_the_triple_loop(triples, monkeypatch):
    monkeypatch.setattr("casper.training.loss._TRIPLES_PER_SLAB", triples)
    inputs = views(5, 8)
    ours, theirs = TripleContrastiveLoss(0.5)(*inputs), looped_loss(*inputs, 0.5)
    assert ours.item() == pytest.approx(theirs.item(), abs=1e-9)
    assert torch.allclose(*(torch.autograd.grad(loss, inputs)[0] for loss in (ours, theirs)), atol=1e-7)
