"""CASPER tells whether a smart contract is a Ponzi scheme."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from casper.errors import InputError
from casper.extras import require_extras
from casper.version import __version__

if TYPE_CHECKING:
    from casper.detection.detector import Detector
    from casper.detection.histories import Histories
    from casper.embedding.columns import EmbedColumn
    from casper.reports.columns import ScanBatch
    from casper.training.estimator import CasperClassifier

__all__ = [
    "CasperClassifier",
    "Detector",
    "EmbedColumn",
    "Histories",
    "InputError",
    "ScanBatch",
    "__version__",
]

# Imported on first use, so that commands which need no model start quickly.
_MODULES = {
    "CasperClassifier": "casper.training.estimator",
    "Detector": "casper.detection.detector",
    "EmbedColumn": "casper.embedding.columns",
    "ScanBatch": "casper.reports.columns",
    "Histories": "casper.detection.histories",
}


def __getattr__(name: str) -> Any:
    if name == "CasperClassifier":
        require_extras("train")
    if name in _MODULES:
        return getattr(import_module(_MODULES[name]), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
