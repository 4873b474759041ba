"""Groups near-copies into families."""

import numpy as np

from casper.families.signatures import SIGNATURE_SIZE, SIMILARITY

_BAND = 4


def find_families(signatures: np.ndarray) -> np.ndarray:
    """A family number for each row. Near-copies, and their near-copies, share one."""
    distinct, rows = np.unique(signatures, axis=0, return_inverse=True)
    pairs = [(row, row) for row in range(len(distinct))]
    for start in range(0, SIGNATURE_SIZE, _BAND):
        keys = distinct[:, start : start + _BAND].sum(1)
        order = np.argsort(keys, kind="stable")
        for bucket in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
            # Each member is compared with one of each group found so far, which keeps large families cheap.
            while len(bucket) > 1:
                close = (distinct[bucket] == distinct[bucket[0]]).mean(1) >= SIMILARITY
                pairs += [(bucket[0], other) for other in bucket[close][1:]]
                bucket = bucket[~close]
    return _components(len(distinct), np.array(pairs).T)[rows.ravel()]


def _components(count: int, links: np.ndarray) -> np.ndarray:
    """Linked rows take their least number, until none changes. The plain install has no scipy."""
    numbers = np.arange(count)
    while (numbers[links[0]] != numbers[links[1]]).any():
        np.minimum.at(numbers, links, numbers[links[::-1]])
        numbers = numbers[numbers]
    return numbers
