import numpy as np
import pytest
from samples import SOLIDITY_FILES, read
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from casper.families.grouping import _components, find_families
from casper.families.signatures import has_near_copy, shingles, signature
from solidity_aug import augment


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
    signatures = [
        np.stack([signature([source]) for source in sources]) for sources in (copies, originals[:3])
    ]
    assert has_near_copy(*signatures).tolist() == [number < 3 for number in range(len(copies))]


@pytest.mark.parametrize("seed", range(5))
def test_components_equal_scipy(seed):
    links = np.random.default_rng(seed).integers(60, size=(2, 45))
    expected = connected_components(coo_array((np.ones(45), tuple(links)), (60, 60)), directed=False)[1]
    found = _components(60, links)
    assert (found[:, None] == found).tolist() == (expected[:, None] == expected).tolist()
