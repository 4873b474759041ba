"""Table VII: an SVM, XGBoost and an MLP on the frozen embedding, with and without the contrastive stage."""

from functools import partial
from pathlib import Path

import numpy as np
from paper.bench import Bench
from paper.encoders import masked_encoder
from paper.study import Figures, Study
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from xgboost import XGBClassifier

HEADS = {
    "SVM": partial(SVC, C=10),
    "XGBoost": partial(XGBClassifier, max_depth=4, max_bin=32),
    "MLP": partial(MLPClassifier, alpha=0.1, n_iter_no_change=3, tol=1e-3, random_state=0),
}


def with_head(study: Study, encoder: Path, head: str) -> Figures:
    """Each source is its contract with the most features. One that could not be read is not assessed."""
    contracts = study.examples(encoder).contracts
    is_read = np.array([bool(found) for found in contracts])
    read = np.stack(
        [max(found, key=lambda item: len(item.features)).embedding for found in contracts if found]
    )
    embeddings = np.zeros((len(contracts), read.shape[1]))
    embeddings[is_read] = read

    def margins(known: np.ndarray, labels: np.ndarray, weights: np.ndarray, test: np.ndarray) -> np.ndarray:
        scaled, usable = StandardScaler().fit(embeddings[known]).transform(embeddings), is_read[known]
        model = HEADS[head]().fit(scaled[known[usable]], labels[usable], sample_weight=weights[usable])
        found = (
            model.decision_function(scaled[test])
            if head == "SVM"
            else model.predict_proba(scaled[test])[:, 1] - 0.5
        )
        return np.where(is_read[test], found, np.nan)

    return study.supervised(margins)


def main() -> None:
    bench = Bench("heads", __doc__)
    study = Study(bench, bench.rows("xblock"))
    for head in HEADS:
        for name, encoder in (("CASPER", bench.encoder), ("No contrastive stage", masked_encoder(bench))):
            bench.measure((head, name), partial(with_head, study, encoder, head))
    bench.measure(("SVM", "TF-IDF"), partial(study.baseline, "TF-IDF"))
    bench.report("Head", "Features")


if __name__ == "__main__":
    main()
