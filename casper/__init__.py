"""CASPER tells whether a smart contract is a Ponzi scheme."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from casper.errors import InputError

if TYPE_CHECKING:
    from casper.detection.detector import Detector
    from casper.detection.histories import Histories
    from casper.embedding.embedder import EmbedColumn
    from casper.training.estimator import CasperClassifier

__all__ = ["CasperClassifier", "Detector", "EmbedColumn", "Histories", "InputError"]

# Imported on first use, so that commands which need no model start quickly.
_MODULES = {
    "CasperClassifier": "casper.training.estimator",
    "Detector": "casper.detection.detector",
    "EmbedColumn": "casper.embedding.embedder",
    "Histories": "casper.detection.histories",
}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return getattr(import_module(_MODULES[name]), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
