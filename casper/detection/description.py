"""What the classifier is told about a contract. Training and scanning both come through here."""

from typing import NamedTuple

import numpy as np

from casper.detection.features import sparse_features
from casper.encoder.inputs import WindowBuilder
from casper.encoder.passages import chosen_functions, passages
from casper.encoder.runtime import ExportedEncoder
from dfg import MoneyFlow


class Description(NamedTuple):
    features: np.ndarray
    embedding: np.ndarray


def describe(money: MoneyFlow, builder: WindowBuilder, encoder: ExportedEncoder) -> Description:
    functions = builder.settings.functions
    parts = passages(money, functions)
    features = sparse_features(money, chosen_functions(money, functions), parts)
    return Description(features, encoder.embed(builder.windows(parts)))
