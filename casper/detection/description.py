"""What the classifier is told about a contract. Training and scanning both come through here."""

from typing import NamedTuple

import numpy as np

from casper.detection.features import MECHANISM, OPERATIONS, fact_features, gram_features
from casper.detection.mechanism import Mechanism
from casper.detection.operations import operation_facts
from casper.encoder.inputs import InputSettings
from casper.encoder.passages import Passage, chosen_functions, passages


class Description(NamedTuple):
    features: np.ndarray
    embedding: np.ndarray


def read_contract(mechanism: Mechanism, inputs: InputSettings) -> tuple[np.ndarray, list[Passage]]:
    """The sorted, distinct sparse features, and the passages for the encoder. Neither needs a model."""
    tracing = mechanism.tracing
    normal = passages(tracing, inputs.functions)
    features = [
        gram_features(normal),
        fact_features(
            operation_facts(tracing, chosen_functions(tracing.money, inputs.functions)), OPERATIONS
        ),
        fact_features(mechanism.facts(), MECHANISM),
    ]
    return np.unique(np.concatenate(features)), normal if inputs.text == "normal" else inputs.passages(
        tracing
    )
