"""Trains a detector and writes its folder."""

import hashlib
import logging
import shutil
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from datasets import Dataset

from casper.encoder.export import export_encoder
from casper.encoder.folder import MANIFEST, require_unused, write_manifest
from casper.encoder.model import GraphEncoder
from casper.families.signatures import save_signatures
from casper.sources import Source
from casper.sources.labels import UNLABELLED
from casper.training.examples import describe_sources, task_labels
from casper.training.fitting import FEWEST_FAMILIES, Fitter
from casper.training.settings import TrainSettings

logger = logging.getLogger(__name__)


def train(
    sources: Iterable[Source],
    output: Path,
    settings: TrainSettings,
    *,
    unlabelled: Iterable[Source] = (),
    encoder: str | Path | None = None,
    analysed: Dataset | None = None,
) -> None:
    """Fit the self-training classifier on a frozen encoder, by default the shipped one.

    Rows of `sources` with no label join `unlabelled` as the pool.

    Args:
        analysed: What `analyse_sources` gave for `sources` and then `unlabelled`, if that is at hand.
    """
    require_unused(output)
    rows, pool = list(sources), list(unlabelled)
    labels = task_labels(rows, settings, len(pool))
    model = GraphEncoder.load(encoder, **settings.inputs)
    output.parent.mkdir(parents=True, exist_ok=True)
    # The output is filled only at the end, and its manifest last, so that half a model is never opened.
    with TemporaryDirectory(dir=output.parent, prefix=".casper-") as scratch:
        folder = Path(scratch)
        export_encoder(model, folder)
        examples = describe_sources(rows + pool, labels, model, analysed)
        logger.info("Fitting the classifier.")
        fit = Fitter(examples, np.arange(len(labels.values)), settings).fit()
        fit.classifier.save(folder)
        fit.schemes.save(folder)
        seen = (labels.values != UNLABELLED) | bool(fit.choices["pseudo_labels_per_class"])
        save_signatures(examples.signatures[seen], folder)
        digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(folder.iterdir()))).hexdigest()
        write_manifest(
            folder,
            "detector",
            model.builder,
            name=f"{settings.task}-{digest[:12]}",
            task=settings.task,
            classes=labels.classes,
            threshold=fit.threshold,
            training=asdict(settings) | fit.choices,
        )
        output.mkdir(exist_ok=True)
        for path in sorted(folder.iterdir(), key=lambda path: path.name == MANIFEST):
            shutil.copyfile(path, output / path.name)
    if not fit.choices["calibrated"]:
        logger.warning(
            "The probabilities are not calibrated, and the threshold is 0.5. "
            "To calibrate them, label %d families or more of each class.",
            FEWEST_FAMILIES,
        )
    logger.info("The detector is in %s.", output)
