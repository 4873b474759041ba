"""Sources that may hold several contracts, as one sparse matrix."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from casper.detection.classifier import FeatureSpace
from casper.detection.description import Description


@dataclass(frozen=True)
class Bags:
    """The contracts of some sources. Source i has the rows `starts[i]:starts[i + 1]`, and at least one."""

    vectors: csr_array
    starts: np.ndarray

    @classmethod
    def of(cls, space: FeatureSpace, sources: Sequence[Sequence[Description]]) -> "Bags":
        columns, values = [np.zeros(0, np.int32)], [np.zeros(0, np.float32)]
        for places, numbers in (space.vector(item) for found in sources for item in found):
            columns.append(places.astype(np.int32))
            values.append(numbers.astype(np.float32))
        ends = np.cumsum([len(part) for part in columns], dtype=np.int32)
        vectors = csr_array(
            (np.concatenate(values), np.concatenate(columns), ends), (len(ends) - 1, space.size)
        )
        return cls(vectors, np.cumsum([0, *map(len, sources)]))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def take(self, sources: np.ndarray) -> "Bags":
        sizes = np.diff(self.starts)[sources]
        starts = np.concatenate([[0], sizes.cumsum()])
        return Bags(
            self.vectors[np.arange(starts[-1]) + np.repeat(self.starts[sources] - starts[:-1], sizes)], starts
        )

    def scaled(self, factors: np.ndarray) -> "Bags":
        """With each column times its factor."""
        vectors = self.vectors
        data = vectors.data * factors[vectors.indices]
        return Bags(csr_array((data, vectors.indices, vectors.indptr), vectors.shape), self.starts)

    def highest(self, scores: np.ndarray) -> np.ndarray:
        """The row of each source's highest-scoring contract."""
        sources = np.repeat(np.arange(len(self)), np.diff(self.starts))
        return np.lexsort((-scores, sources))[self.starts[:-1]]
