"""Table V: train on one type of scheme, and test on the other three.

The Ponzis are those of XBlock and the other lists with a model-labelled type. Weights stand in for the
paper's balancing by augmentation. XBlock's negatives of folds 0 to 2 are trained on, and the rest tested.
"""

from functools import partial

import numpy as np
from paper.bench import Bench
from paper.study import Study

from casper.evaluation.protocols import Split

TYPES = ("handover", "tree", "waterfall", "chain")


def main() -> None:
    bench = Bench("unseen_schemes", __doc__)
    xblock = bench.rows("xblock")
    study = Study(bench, xblock, bench.rows("other_lists"), label_column="label_reviewed")
    examples = study.examples()
    negative = (examples.labels == 0) & (np.arange(len(examples.labels)) < len(xblock))
    is_tested = np.isin(examples.given_folds, ("3", "4"))
    typed = (examples.labels == 1) & np.isin(examples.kinds, TYPES)
    for name in TYPES:
        seen = typed & (examples.kinds == name)
        if not seen.any():  # a quick run may have drawn none
            continue
        training = np.flatnonzero(seen | negative & ~is_tested)
        unseen = (typed & ~seen | negative & is_tested) & ~examples.relatives(np.flatnonzero(seen))
        test = np.flatnonzero(unseen)
        study.splits = [Split(name, training[~examples.relatives(test)[training]], test)]
        bench.measure((name, "CASPER"), study.casper)
        for baseline in ("SourceP", "SVM-NC", "TF-IDF"):
            bench.measure((name, baseline), partial(study.baseline, baseline))
    bench.report("Trained on", "Model")


if __name__ == "__main__":
    main()
