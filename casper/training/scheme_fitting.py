"""Learns the types of scheme from the positive rows, and keeps one of each family as a known scheme."""

import numpy as np
from sklearn.svm import LinearSVC

from casper.detection.classifier import Classifier, FeatureSpace
from casper.detection.schemes import Schemes
from casper.families.folds import family_sizes
from casper.training.bags import Bags
from casper.training.examples import Examples

_MOST_FEATURES = 40_000
_EMBEDDING_WEIGHT = 0.5


def fit_schemes(examples: Examples, positives: np.ndarray, classifier: Classifier) -> Schemes:
    contracts = [max(examples.contracts[row], key=classifier.probability) for row in positives]
    families, kinds = examples.families[positives], examples.kinds[positives]
    firsts = np.sort(np.unique(families, return_index=True)[1])
    space = FeatureSpace.fit([contracts[i] for i in firsts], _MOST_FEATURES).weighted(_EMBEDDING_WEIGHT)
    typed = np.flatnonzero(kinds != "")
    names = np.unique(kinds[typed]).tolist()
    weights, biases = np.zeros((space.size, len(names)), np.float32), np.zeros(len(names), np.float32)
    if len(names) > 1:
        vectors = Bags.of(space, [[contracts[i]] for i in typed]).vectors
        model = LinearSVC(class_weight="balanced", random_state=0)
        model.fit(vectors, kinds[typed], sample_weight=1 / family_sizes(families[typed]))
        # With two types, scikit-learn scores only the second.
        weights[:, -len(model.coef_) :], biases[-len(model.coef_) :] = model.coef_.T, model.intercept_
    known = [i for i in firsts if examples.ids[positives[i]]]
    embeddings = np.array([contracts[i].embedding for i in known], np.float32).reshape(-1, len(space.mean))
    return Schemes(space, names, weights, biases, examples.ids[positives[known]].tolist(), embeddings)
