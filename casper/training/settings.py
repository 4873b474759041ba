"""The settings of training. Each field is also a command-line option, and is saved with the model."""

import math
from dataclasses import dataclass, field, fields
from typing import Any

from casper.encoder.inputs import CHOICES, InputSettings
from casper.errors import InputError


def _setting(default: Any, meaning: str, low: float = 0, high: float = math.inf, choices: Any = None) -> Any:
    return field(default=default, metadata={"help": meaning, "range": (low, high), "choices": choices})


@dataclass(frozen=True)
class Settings:
    seed: int = _setting(0, "seed of every random choice")

    def __post_init__(self) -> None:
        for item in fields(self):
            value, (low, high), choices = (
                getattr(self, item.name),
                item.metadata["range"],
                item.metadata["choices"],
            )
            if choices and value not in choices:
                raise InputError(f"{item.name} must be one of {', '.join(choices)}, not {value!r}")
            if isinstance(value, int | float) and not low <= value <= high:
                limits = f"at least {low}" if high == math.inf else f"from {low} to {high}"
                raise InputError(f"{item.name} must be {limits}, not {value}")


@dataclass(frozen=True)
class PretrainSettings(Settings):
    masked_steps: int = _setting(5000, "steps of the masked-token stage")
    contrastive_steps: int = _setting(1000, "steps of the contrastive stage")
    masked_slots: int = _setting(8192, "pieces and nodes in a masked-token batch, per process", low=1)
    masked_rate: float = _setting(2e-3, "peak learning rate of the masked-token stage", low=1e-12)
    batch_size: int = _setting(16, "contracts in a contrastive batch, per process", low=2)
    contrastive_rate: float = _setting(3e-4, "peak learning rate of the contrastive stage", low=1e-12)
    temperature: float = _setting(0.05, "temperature of the contrastive loss", low=1e-6)
    similarity: str = _setting(
        "equiangular", "similarity of three views", choices=("equiangular", "centroid")
    )
    stub_share: float = _setting(0.3, "share of functions that the medium view replaces", low=1e-6, high=1)
    layers: int = _setting(2, "layers of a new encoder", low=1)
    width: int = _setting(128, "hidden size of a new encoder, a multiple of 32", low=32)
    vocabulary: int = _setting(4096, "pieces in a new encoder's vocabulary", low=261)
    window_length: int = _setting(192, "pieces and nodes in a window of a new encoder", low=24)
    functions: str = _setting("money", "which functions a new encoder reads", choices=CHOICES["functions"])
    text: str = _setting("normal", "whether a new encoder reads them name-blind", choices=CHOICES["text"])
    nodes: str = _setting("graph", "whether a new encoder reads graph nodes", choices=CHOICES["nodes"])
    save_every: int = _setting(200, "steps between checkpoints", low=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.width % 32:
            raise InputError(f"width must be a multiple of 32, not {self.width}")

    @property
    def inputs(self) -> InputSettings:
        return InputSettings(self.window_length, self.functions, self.text, self.nodes)

    def planned_steps(self, max_steps: int | None) -> dict[str, int]:
        """The steps of each stage. A cap shortens both in proportion, and leaves each at least one."""
        masked, contrastive = self.masked_steps, self.contrastive_steps
        if max_steps is not None and max_steps < 1:
            raise InputError(f"max_steps must be at least 1, not {max_steps}")
        if max_steps is not None and max_steps < masked + contrastive:
            contrastive = min(
                math.ceil(max_steps * contrastive / (masked + contrastive)), max_steps - bool(masked)
            )
            masked = max_steps - contrastive
        return {"masked": masked, "contrastive": contrastive}


@dataclass(frozen=True)
class TrainSettings(Settings):
    strength: float = _setting(1.0, "inverse of the classifier's penalty, as scikit-learn's C", low=1e-6)
    confidence: float = _setting(0.95, "probability that a pseudo-label needs", low=0.5, high=1)
    rounds: int = _setting(3, "most rounds of self-training; 0 uses the labels alone")
    pseudo_weight: float = _setting(0.85, "weight of the pseudo-labels' loss, against 1 for the labels'")
