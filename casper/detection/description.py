"""What the classifier is told about a contract. Training and scanning both come through here."""

from typing import NamedTuple

import numpy as np

from casper.detection.features import MECHANISM, OPERATIONS, distinct, fact_features, gram_features
from casper.detection.mechanism import Mechanism
from casper.detection.operations import operation_facts
from casper.encoder.passages import Passage, chosen_functions, passages
from casper.encoder.settings import InputSettings


class Description(NamedTuple):
    features: np.ndarray
    embedding: np.ndarray


def read_contract(mechanism: Mechanism, inputs: InputSettings) -> tuple[np.ndarray, list[Passage]]:
    """The sorted, distinct sparse features, and the passages for the encoder. Neither needs a model."""
    tracing, functions = mechanism.tracing, "money" if inputs.functions == "money" else "all"
    normal = passages(tracing, functions)
    encoded = normal if inputs.text == "normal" else inputs.passages(tracing)
    features = [
        gram_features(normal, passages(tracing, "file", "source") if inputs.names == "read" else None),
        fact_features(operation_facts(tracing, chosen_functions(tracing.money, functions)), OPERATIONS),
        fact_features(mechanism.facts(), MECHANISM),
    ]
    return distinct(np.concatenate(features)), encoded
