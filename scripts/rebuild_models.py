"""Rebuilds the encoder and the detector that the package ships. Run it again to resume.

Usage: python scripts/rebuild_models.py DATA_DIR
"""

import argparse
import logging
import shutil
from pathlib import Path

from detector.tables import Tables, add_folders

from casper.detection.detector import SHIPPED_MODEL
from casper.encoder.folder import PRETRAINED_ENCODER
from casper.sources import read_sources
from casper.training.checkpoint import CHECKPOINT
from casper.training.pretrain import pretrain
from casper.training.run import LOG
from casper.training.settings import PretrainSettings, TrainSettings
from casper.training.train import train


def install(built: Path, shipped: Path) -> None:
    shutil.rmtree(shipped, ignore_errors=True)
    shutil.copytree(
        built, shipped, ignore=shutil.ignore_patterns(f"{CHECKPOINT}*", LOG), copy_function=shutil.copyfile
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_folders(parser)
    parser.add_argument(
        "--keep-encoder", action="store_true", help="train only the detector, on the shipped encoder"
    )
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("casper").setLevel(logging.INFO)

    encoder = PRETRAINED_ENCODER if arguments.keep_encoder else arguments.work / "encoder"
    if not arguments.keep_encoder:
        pretrain(
            read_sources([arguments.data / "unlabelled.parquet"]), encoder, PretrainSettings(), resume=True
        )
    detector = arguments.work / "detector"
    shutil.rmtree(detector, ignore_errors=True)
    tables = Tables(arguments.data, arguments.work)
    train(tables.sources, detector, TrainSettings(), encoder=encoder, analysed=tables.analysed)

    install(detector, SHIPPED_MODEL)
    if not arguments.keep_encoder:
        install(encoder, PRETRAINED_ENCODER)


if __name__ == "__main__":
    main()
