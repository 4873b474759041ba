"""The simple baseline: TF-IDF of words and word pairs, and a linear SVM."""

import re
from collections.abc import Iterable

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.svm import LinearSVC

from casper.sources import Source

# `totalInvested` is two words, and operators count.
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[-+*/%<>=!&|]+")


class WordBaseline:
    def __init__(self, sources: Iterable[Source]) -> None:
        # Hashing learns nothing, so the words can be counted once for all folds.
        counter = HashingVectorizer(
            token_pattern=r"\S+", ngram_range=(1, 2), n_features=2**22, alternate_sign=False, norm=None
        )
        self._counts = counter.transform(
            " ".join(_WORD.findall("\n".join(source.texts))) for source in sources
        )

    def scores(
        self, training: np.ndarray, labels: np.ndarray, weights: np.ndarray, test: np.ndarray
    ) -> np.ndarray:
        """Fit on the `training` rows and score the `test` rows. Zero or more is a flag."""
        known = np.unique(self._counts[training].indices)
        counts = self._counts[:, known]
        weighting = TfidfTransformer(sublinear_tf=True).fit(counts[training])
        model = LinearSVC(class_weight="balanced", random_state=0)
        model.fit(weighting.transform(counts[training]), labels, sample_weight=weights)
        return model.decision_function(weighting.transform(counts[test]))
