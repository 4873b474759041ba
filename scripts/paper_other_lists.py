"""Table IV: train on a quarter of XBlock's labels, and test on the lists EPSD and EBD.

The lists overlap XBlock, so each fold of a list is tested by a model trained on XBlock's other folds.
"""

import csv
from dataclasses import replace
from functools import partial

import numpy as np
from paper.bench import Bench
from paper.study import Study

from casper.evaluation.protocols import family_splits

FRACTION = 0.25


def main() -> None:
    bench = Bench("other_lists", __doc__)
    xblock, others = bench.rows("xblock"), bench.rows("other_lists")
    with (bench.data / "lists.csv").open(newline="") as file:
        lists = {row["id"]: row for row in csv.DictReader(file)}
    tested = {
        name: [
            replace(source, columns={**source.columns, "label": label})
            for source in xblock + others
            if (label := lists.get(source.id, {}).get(name.lower()))
        ]
        for name in ("EPSD", "EBD")
    }
    study = Study(bench, xblock, *tested.values())
    start = len(xblock)
    for name, sources in tested.items():
        splits = family_splits(study.examples(), start + np.arange(len(sources)), seed=0)
        study.splits = [
            split._replace(training=split.training[split.training < len(xblock)]) for split in splits
        ]
        start += len(sources)
        bench.measure((name, "CASPER"), partial(study.casper, FRACTION))
        for baseline in ("SourceP", "SVM-NC", "TF-IDF"):
            bench.measure((name, baseline), partial(study.baseline, baseline, FRACTION))
    bench.report("List", "Model")


if __name__ == "__main__":
    main()
