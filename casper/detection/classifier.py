"""The linear classifier on the embedding joined with the sparse features."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from casper.detection.description import Description
from casper.detection.features import BLOCK_SHIFT, BLOCKS

_FILE = "classifier.safetensors"
_FEWEST_CONTRACTS = 2
_MOST_FEATURES = 400_000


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
        places = np.searchsorted(self.features, features)
        known = places < len(self.features)
        return places[known][self.features[places[known]] == features[known]]

    @property
    def size(self) -> int:
        return len(self.mean) + len(self.features)

    def vector(self, description: Description) -> tuple[np.ndarray, np.ndarray]:
        """The columns and values of the vector. The embedding takes the first columns."""
        places = self.places(description.features)
        blocks = (self.features[places] >> BLOCK_SHIFT).astype(np.intp)
        values = self.rarity[places]
        values = values / np.sqrt(np.bincount(blocks, values**2, len(BLOCKS)))[blocks]
        dense = (
            (description.embedding - self.mean) * self.scale if description.embedding.any() else self.mean[:0]
        )
        return np.concatenate([np.arange(len(dense)), places + len(self.mean)]), np.concatenate(
            [dense, values]
        )


@dataclass(frozen=True)
class Classifier:
    """Its weights include the calibration, so that the logistic of a score is a probability."""

    space: FeatureSpace
    weights: np.ndarray
    bias: float

    def probability(self, description: Description) -> float:
        columns, values = self.space.vector(description)
        return float(np.exp(-np.logaddexp(0, -(self.weights[columns] @ values + self.bias))))

    def support(self, features: np.ndarray) -> float:
        """What some features of one block add to a score, up to a factor that the block shares."""
        places = self.space.places(np.unique(features))
        return float(self.weights[places + len(self.space.mean)] @ self.space.rarity[places])

    def save(self, folder: Path) -> None:
        save_file(
            {**asdict(self.space), "weights": self.weights, "bias": np.array([self.bias])}, folder / _FILE
        )

    @classmethod
    def load(cls, folder: Path) -> "Classifier":
        arrays = load_file(folder / _FILE)
        weights, bias = arrays.pop("weights"), arrays.pop("bias").item()
        return cls(FeatureSpace(**arrays), weights, bias)
