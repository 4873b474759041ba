"""The paper's n-gram baselines. It ran them on opcodes; with no compiler, they read the source's tokens."""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from sklearn.svm import LinearSVC
from xgboost import XGBClassifier

from casper.sources import Source
from dfg.text import SourceText

NGRAM_MODELS = ("Ridge-NC", "SVM-NC", "XGBoost-TF-IDF")
_MOST_NGRAMS = 5000


class NgramBaselines:
    def __init__(self, sources: list[Source]) -> None:
        counter = HashingVectorizer(
            token_pattern=r"\w+|[^\w\s]",
            ngram_range=(1, 2),
            alternate_sign=False,
            norm=None,
            decode_error="replace",
        )
        self._counts = counter.transform(
            b" ".join(SourceText("", text).code for text in source.files.values()) for source in sources
        ).astype(np.float32)

    def model(self, name: str) -> Callable[..., np.ndarray]:
        return partial(self._margins, name)

    def _margins(
        self, name: str, known: np.ndarray, labels: np.ndarray, weights: np.ndarray, test: np.ndarray
    ) -> np.ndarray:
        counts = self._counts[:, np.argsort(-self._counts[known].getnnz(0), kind="stable")[:_MOST_NGRAMS]]
        if name == "XGBoost-TF-IDF":
            model = make_pipeline(TfidfTransformer(), XGBClassifier(n_estimators=60, max_depth=4, max_bin=16))
            model.fit(counts[known], labels, xgbclassifier__sample_weight=weights)
            return model.predict_proba(counts[test])[:, 1] - 0.5
        linear = RidgeClassifier if name == "Ridge-NC" else LinearSVC
        scaled = Normalizer().transform(counts.log1p())
        return (
            linear(class_weight="balanced")
            .fit(scaled[known], labels, weights)
            .decision_function(scaled[test])
        )
