"""Table III: XBlock's published labels, with a quarter to all of them, against the baselines."""

from functools import partial

from paper.baselines import NGRAM_MODELS
from paper.bench import Bench
from paper.study import Study

from casper.training.settings import TrainSettings

FRACTIONS = (0.25, 0.5, 0.75, 1)


def main() -> None:
    bench = Bench("label_fractions", __doc__)
    study = Study(bench, bench.rows("xblock"))
    for fraction in FRACTIONS:
        bench.measure(("CASPER", f"{fraction:.0%}"), partial(study.casper, fraction))
    with_names = Study(bench, study.sources, settings=TrainSettings(names="read"))
    for fraction in (0.25, 1):
        bench.measure(("CASPER, reading names", f"{fraction:.0%}"), partial(with_names.casper, fraction))
    for name in ("SourceP", "TF-IDF", *NGRAM_MODELS):
        for fraction in (0.25, 1):
            bench.measure((name, f"{fraction:.0%}"), partial(study.baseline, name, fraction))
    bench.report("Model", "Labels")


if __name__ == "__main__":
    main()
