"""Fig. 5: code only, graph only and both, with and without self-training, on a quarter of XBlock's labels."""

from functools import partial

from paper.bench import Bench
from paper.encoders import variant
from paper.study import Study

INPUTS = {"Code and graph": {}, "Code only": {"nodes": "none"}, "Graph only": {"nodes": "alone"}}


def main() -> None:
    bench = Bench("modules", __doc__)
    encoders = {name: variant(bench, **changes) for name, changes in INPUTS.items()}
    study = Study(bench, bench.rows("xblock"))
    for name, encoder in encoders.items():
        model = partial(study.casper, 0.25, encoder, features="embedding", self_training="always")
        bench.measure((name, "yes"), model)
        bench.measure((name, "no"), partial(model, rounds=0))
    bench.report("Input", "Self-training")


if __name__ == "__main__":
    main()
