"""Fig. 4: equiangular, centroid and weighted similarity, under a linear classifier on the embedding alone."""

import timeit
from functools import partial

import torch
from paper.bench import Bench
from paper.encoders import variant
from paper.study import Study

from casper.training.loss import TripleContrastiveLoss
from casper.training.similarity import SIMILARITIES


def milliseconds(similarity: str) -> float:
    """The loss and its gradient for a batch of 16, which is all that the similarity adds to a step."""
    loss = TripleContrastiveLoss(similarity=SIMILARITIES[similarity])
    views = torch.randn(3, 16, 128, requires_grad=True)
    return 1000 * min(timeit.repeat(lambda: loss(*views).backward(), number=1, repeat=50))


def main() -> None:
    bench = Bench("similarities", __doc__)
    default, *others = SIMILARITIES
    encoders = {default: variant(bench)} | {name: variant(bench, similarity=name) for name in others}
    study = Study(bench, bench.rows("xblock"))
    for name, encoder in encoders.items():
        bench.measure((name,), partial(study.casper, encoder=encoder, features="embedding"))
    bench.report("Similarity")
    print("Loss and gradient:", ", ".join(f"{name} {milliseconds(name):.2f} ms" for name in SIMILARITIES))


if __name__ == "__main__":
    main()
