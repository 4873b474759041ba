"""Table VIII: the triple loss against SimCLR's and CLIP's, on the embedding alone."""

from functools import partial

from paper.bench import Bench
from paper.encoders import masked_encoder, variant
from paper.study import Study

LOSSES = {"Triple": {}, "SimCLR": {"loss": "simclr"}, "CLIP": {"loss": "clip"}}


def main() -> None:
    bench = Bench("losses", __doc__)
    encoders = {name: variant(bench, **changes) for name, changes in LOSSES.items()}
    study = Study(bench, bench.rows("xblock"))
    for name, encoder in {**encoders, "None": masked_encoder(bench)}.items():
        bench.measure((name,), partial(study.casper, encoder=encoder, features="embedding"))
    bench.report("Contrastive loss")


if __name__ == "__main__":
    main()
