"""Joins the code's probability and the history's into one."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from casper.encoder.folder import reading
from casper.errors import InputError
from casper.graph.profile import PROFILE_NAMES
from casper.graph.profile_model import ProfileModel, logistic

SHIPPED_FUSION = Path(__file__).with_name("fusion.json")
FORMAT_VERSION = 1
# In log-odds. It keeps a code's 0.9 above 0.66, and its 0.1 below 0.34.
MOST_SHIFT = 1.5
# A history alone is weak evidence, so it flags unread code only from this probability.
HISTORY_ALONE_THRESHOLD = 0.9
# A scheme that few have joined yet looks harmless, and that must not count in its favour.
FEWEST_DEPOSITORS = 5
_SUREST = 1 - 1e-6


def has_enough_depositors(profiles: np.ndarray) -> np.ndarray:
    return np.expm1(profiles[:, PROFILE_NAMES.index("log_depositors")]).round() >= FEWEST_DEPOSITORS


def log_odds(probabilities: np.ndarray) -> np.ndarray:
    clipped = np.clip(probabilities, 1 - _SUREST, _SUREST)
    return np.log(clipped / (1 - clipped))


@dataclass(frozen=True)
class Stack:
    """A logistic model of the two sides' log-odds.

    Attributes:
        most_shift: The most that the history and the bias may add or take away, if there is a limit.
    """

    code_weight: float
    history_weight: float
    bias: float
    most_shift: float | None = None

    def probabilities(self, code: np.ndarray, history: np.ndarray) -> np.ndarray:
        """A side that is NaN is missing, and the other then stands alone."""
        limit = np.inf if self.most_shift is None else self.most_shift
        shift = np.clip(self.history_weight * log_odds(history) + self.bias, -limit, limit)
        both = logistic(self.code_weight * log_odds(code) + shift)
        return np.where(np.isnan(code), history, np.where(np.isnan(history), code, both))


@dataclass(frozen=True)
class Fusion:
    """The model of histories, and how its probability joins the code's."""

    history: ProfileModel
    stack: Stack

    @classmethod
    def load(cls, path: Path = SHIPPED_FUSION) -> "Fusion":
        with reading(path):
            stored = json.loads(path.read_bytes())
            if (stored["format_version"], tuple(stored["features"])) != (FORMAT_VERSION, PROFILE_NAMES):
                raise InputError(
                    f"{path} was made for other features; run scripts/rebuild_fusion.py, or reinstall"
                )
            return cls(ProfileModel(**stored["history"]), Stack(**stored["stack"]))

    def save(self, path: Path, **training: Any) -> None:
        stored = {"format_version": FORMAT_VERSION, "training": training, "features": PROFILE_NAMES}
        lines = [
            f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in (stored | asdict(self)).items()
        ]
        path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")

    @cached_property
    def name(self) -> str:
        return f"fusion-{hashlib.sha256(json.dumps(asdict(self)).encode()).hexdigest()[:12]}"
