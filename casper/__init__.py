"""CASPER tells whether a smart contract is a Ponzi scheme."""

from typing import TYPE_CHECKING, Any

from casper.errors import InputError

if TYPE_CHECKING:
    from casper.detection.detector import Detector

__all__ = ["Detector", "InputError"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that commands which need no model start quickly.
    if name == "Detector":
        from casper.detection.detector import Detector

        return Detector
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
