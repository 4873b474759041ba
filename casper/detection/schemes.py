"""Says what kind of scheme a flagged contract is, and which known ones it is most like."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from casper.detection.classifier import FeatureSpace
from casper.detection.description import Description

_FILE = "schemes.safetensors"
_MOST_SIMILAR = 3


@dataclass(frozen=True)
class Schemes:
    """
    Attributes:
        kinds: The types of scheme, with a column of `weights` and a bias for each. There may be none.
        ids: One known scheme of each family, with a row of `embeddings` for each.
    """

    space: FeatureSpace
    kinds: list[str]
    weights: np.ndarray
    biases: np.ndarray
    ids: list[str]
    embeddings: np.ndarray

    def kind(self, description: Description) -> str | None:
        if not self.kinds:
            return None
        return self.kinds[np.argmax(self.margins(description))]

    def margins(self, description: Description) -> np.ndarray:
        columns, values = self.space.vector(description)
        return values @ self.weights[columns] + self.biases

    def similar(self, description: Description) -> list[dict[str, Any]]:
        """The nearest known schemes, by the cosine of embeddings that are standardised over all of them."""
        if not description.embedding.any():
            return []
        vectors = (np.vstack([self.embeddings, description.embedding]) - self.space.mean) * self.space.scale
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)
        cosines = vectors[:-1] @ vectors[-1]
        return [
            {"id": self.ids[row], "similarity": round(float(cosines[row]), 3)}
            for row in np.argsort(-cosines, kind="stable")[:_MOST_SIMILAR]
        ]

    def save(self, folder: Path) -> None:
        arrays = {
            **asdict(self.space),
            "weights": self.weights,
            "biases": self.biases,
            "embeddings": self.embeddings,
        }
        save_file(arrays, folder / _FILE, {"names": json.dumps({"kinds": self.kinds, "ids": self.ids})})

    @classmethod
    def load(cls, folder: Path) -> "Schemes":
        arrays = load_file(folder / _FILE)
        with safe_open(folder / _FILE, "numpy") as stored:
            names = json.loads(stored.metadata()["names"])
        weights, biases, embeddings = map(arrays.pop, ("weights", "biases", "embeddings"))
        return cls(FeatureSpace(**arrays), names["kinds"], weights, biases, names["ids"], embeddings)
