"""The linear classifier on the embedding joined with the sparse features."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from casper.detection.description import Description
from casper.detection.features import BLOCK_SHIFT, BLOCKS

_FILE = "classifier.safetensors"
_FEWEST_CONTRACTS = 2
_MOST_FEATURES = 400_000
_DIRECTORY_SHIFT = np.uint64(44)
_CLEARLY_BELOW = math.log(0.03 / 0.97)  # the score of a probability of 0.03


@dataclass(frozen=True)
class FeatureSpace:
    """Turns a description into a vector in which each sparse block, and the embedding, has length about 1."""

    features: np.ndarray
    rarity: np.ndarray
    mean: np.ndarray
    scale: np.ndarray

    @classmethod
    def fit(cls, descriptions: Sequence[Description], most: int = _MOST_FEATURES) -> "FeatureSpace":
        features, counts = np.unique(
            np.concatenate([item.features for item in descriptions]), return_counts=True
        )
        kept = np.sort(np.argsort(-counts, kind="stable")[: min(most, (counts >= _FEWEST_CONTRACTS).sum())])
        rarity = 1 + np.log(len(descriptions) / counts[kept])
        encoded = [item.embedding for item in descriptions if item.embedding.any()]
        embeddings = np.stack(encoded or [descriptions[0].embedding])
        spread = embeddings.std(0) * np.sqrt(embeddings.shape[1])
        scale = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-4)
        return cls(features[kept], rarity.astype(np.float32), embeddings.mean(0), scale)

    def weighted(self, embedding_weight: float) -> "FeatureSpace":
        return replace(self, scale=self.scale * embedding_weight)

    def places(self, features: np.ndarray) -> np.ndarray:
        """The positions of those features that are known."""
        # Hashes are spread evenly, so their top bits lead to within a few steps: faster than a bisection.
        places = self._directory[features >> _DIRECTORY_SHIFT]
        while (behind := self._closed[places] < features).any():
            places += behind
        return places[(self._closed[places] == features) & (places < len(self.features))]

    @cached_property
    def _closed(self) -> np.ndarray:
        return np.append(self.features, np.iinfo(np.uint64).max)

    @cached_property
    def _directory(self) -> np.ndarray:
        """For each value of the top bits, how many features have a lower one."""
        buckets = (self.features >> _DIRECTORY_SHIFT).astype(np.intp) + 1
        return np.bincount(buckets, minlength=2 ** (64 - int(_DIRECTORY_SHIFT))).cumsum()

    @property
    def size(self) -> int:
        return len(self.mean) + len(self.features)

    def vector(self, description: Description) -> tuple[np.ndarray, np.ndarray]:
        """The columns and values of the vector. The embedding takes the first columns."""
        dense, (columns, values) = self.dense(description.embedding), self.sparse(description.features)
        return np.concatenate([np.arange(len(dense)), columns]), np.concatenate([dense, values])

    def dense(self, embedding: np.ndarray) -> np.ndarray:
        """Empty for a contract with nothing to encode."""
        return (embedding - self.mean) * self.scale if embedding.any() else self.mean[:0]

    def sparse(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        places = self.places(features)
        blocks = (self.features[places] >> BLOCK_SHIFT).astype(np.intp)
        values = self.rarity[places]
        return places + len(self.mean), values / np.sqrt(np.bincount(blocks, values**2, len(BLOCKS)))[blocks]


@dataclass(frozen=True)
class Classifier:
    """Its weights include the calibration, so that the logistic of a score is a probability.

    Attributes:
        reach: The most that the embedding added to the score of any contract in training.
    """

    space: FeatureSpace
    weights: np.ndarray
    bias: float
    reach: float = math.inf

    def probability(self, description: Description) -> float:
        return self.lazy_probability(description.features, lambda: description.embedding)

    def lazy_probability(self, features: np.ndarray, embed: Callable[[], np.ndarray]) -> float:
        """The embedding is left out where it could not bring a contract near a verdict."""
        columns, values = self.space.sparse(features)
        score = self.weights[columns] @ values + self.bias
        if score + self.reach >= _CLEARLY_BELOW:
            score += self.embedding_score(embed())
        return float(np.exp(-np.logaddexp(0, -score)))

    def embedding_score(self, embedding: np.ndarray) -> float:
        dense = self.space.dense(embedding)
        return float(self.weights[: len(dense)] @ dense.astype(float))

    def support(self, features: np.ndarray) -> float:
        """What some features of one block add to a score, up to a factor that the block shares."""
        places = self.space.places(np.unique(features))
        return float(self.weights[places + len(self.space.mean)] @ self.space.rarity[places])

    def save(self, folder: Path) -> None:
        numbers = {"bias": np.array([self.bias]), "reach": np.array([self.reach])}
        save_file({**asdict(self.space), "weights": self.weights, **numbers}, folder / _FILE)

    @classmethod
    def load(cls, folder: Path) -> "Classifier":
        arrays = load_file(folder / _FILE)
        numbers = {name: arrays.pop(name).item() for name in ("bias", "reach") if name in arrays}
        weights = arrays.pop("weights")
        return cls(FeatureSpace(**arrays), weights, **numbers)
