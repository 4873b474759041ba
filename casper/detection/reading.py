"""One contract as a model sees it."""

from functools import cached_property

import numpy as np

from casper.detection.classifier import Classifier
from casper.detection.description import Description, read_contract
from casper.detection.mechanism import Mechanism
from casper.encoder.inputs import WindowBuilder
from casper.encoder.runtime import ExportedEncoder
from casper.sources.contracts import Candidate


class Reading:
    """The encoder is the dearest step, and runs only if the embedding is asked for."""

    def __init__(
        self, candidate: Candidate, builder: WindowBuilder, encoder: ExportedEncoder, classifier: Classifier
    ) -> None:
        self._builder, self._encoder, self._classifier = builder, encoder, classifier
        self.mechanism = Mechanism(candidate.tracing)
        self._features, self._passages = read_contract(self.mechanism, builder.settings)

    @property
    def probability(self) -> float:
        return self._classifier.lazy_probability(self._features, lambda: self.embedding)

    @cached_property
    def embedding(self) -> np.ndarray:
        return self._encoder.embed(self._builder.windows(self._passages))

    @property
    def description(self) -> Description:
        return Description(self._features, self.embedding)
