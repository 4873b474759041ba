"""Table VI: honeypots, trapdoor tokens and phishing, with the encoder frozen and pragmas removed."""

import re
from dataclasses import replace
from functools import partial

from paper.bench import Bench
from paper.encoders import masked_encoder
from paper.study import Study

from casper.sources import Source
from casper.training.settings import TrainSettings


def without_pragmas(source: Source) -> Source:
    files = {path: re.sub(r"\bpragma\s[^;]*;", "", text) for path, text in source.files.items()}
    return replace(source, files=files)


def main() -> None:
    bench = Bench("transfer", __doc__)
    for task in ("honeypot", "trapdoor", "phishing"):
        study = Study(bench, list(map(without_pragmas, bench.rows(task))), settings=TrainSettings(task=task))
        bench.measure((task, "CASPER"), study.casper)
        bench.measure((task, "CASPER, embedding alone"), partial(study.casper, features="embedding"))
        frozen = partial(study.casper, encoder=masked_encoder(bench), features="embedding")
        bench.measure((task, "No contrastive stage, embedding alone"), frozen)
        for baseline in ("SVM-NC", "TF-IDF"):
            bench.measure((task, baseline), partial(study.baseline, baseline))
    bench.report("Task", "Model")


if __name__ == "__main__":
    main()
