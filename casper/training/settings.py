"""The settings of training. Each is also an option and a config key, and is saved with the model."""

import math
import re
from dataclasses import dataclass, field, fields
from typing import Any

from casper.encoder.settings import CHOICES, InputSettings
from casper.errors import InputError

PONZI = "ponzi"


def _setting(
    default: Any, meaning: str, low: float = 0, high: float = math.inf, choices: Any = None, kind: Any = None
) -> Any:
    kind = kind or (str if default is None else type(default))
    return field(
        default=default, metadata={"help": meaning, "range": (low, high), "choices": choices, "type": kind}
    )


@dataclass(frozen=True)
class Settings:
    """An input setting that is None stays as the encoder has it."""

    seed: int = _setting(0, "seed of every random choice", high=2**32 - 1)
    functions: str | None = _setting(None, "which code is read", choices=CHOICES["functions"])
    text: str | None = _setting(None, "the form in which the encoder reads it", choices=CHOICES["text"])
    nodes: str | None = _setting(None, "which graph nodes the encoder reads", choices=CHOICES["nodes"])
    window_length: int | None = _setting(None, "pieces and nodes in a window", low=24, kind=int)
    node_slots: int | None = _setting(
        None, "if above 0, truncate to one window with this many for nodes", kind=int
    )

    def __post_init__(self) -> None:
        for item in fields(self):
            value, about = getattr(self, item.name), item.metadata
            (low, high), kind = about["range"], about["type"]
            if value is None and item.default is None:
                continue
            if not isinstance(value, (int, float) if kind is float else kind):
                raise InputError(f"{item.name} must be of type {kind.__name__}, not {value!r}")
            if about["choices"] and value not in about["choices"]:
                raise InputError(f"{item.name} must be one of {', '.join(about['choices'])}, not {value!r}")
            if isinstance(value, int | float) and not low <= value <= high:
                limits = f"at least {low}" if high == math.inf else f"from {low} to {high}"
                raise InputError(f"{item.name} must be {limits}, not {value}")

    @property
    def inputs(self) -> dict[str, Any]:
        """The `InputSettings` that these change."""
        given = {item.name: getattr(self, item.name, None) for item in fields(InputSettings)}
        return {name: value for name, value in given.items() if value is not None}


@dataclass(frozen=True)
class PretrainSettings(Settings):
    masked_steps: int = _setting(5000, "steps of the masked-token stage")
    contrastive_steps: int = _setting(700, "steps of the contrastive stage")
    masked_slots: int = _setting(8192, "pieces and nodes in a masked-token batch, per process", low=1)
    masked_rate: float = _setting(2e-3, "peak learning rate of the masked-token stage", low=1e-12)
    batch_size: int = _setting(16, "contracts in a contrastive batch, per process", low=2)
    contrastive_rate: float = _setting(3e-4, "peak learning rate of the contrastive stage", low=1e-12)
    warm_up: float = _setting(0.05, "share of a stage over which the rate rises", high=1)
    weight_decay: float = _setting(0.01, "AdamW's weight decay")
    beta2: float = _setting(0.98, "AdamW's decay of its second moment", high=0.999999)
    loss: str = _setting("triple", "the contrastive loss", choices=("triple", "simclr", "clip"))
    temperature: float = _setting(0.05, "temperature of the contrastive loss", low=1e-6)
    similarity: str = _setting(
        "equiangular", "similarity of three views", choices=("equiangular", "centroid", "weighted")
    )
    stub_share: float = _setting(0.3, "share of functions that the medium view replaces", low=1e-6, high=1)
    split_parts: int | None = _setting(
        None, "parts of a variable in the strong view, if not 2 to 5", low=2, kind=int
    )
    layers: int = _setting(2, "layers of a new encoder", low=1)
    width: int = _setting(128, "hidden size of a new encoder, a multiple of 32", low=32)
    vocabulary: int = _setting(4096, "most pieces in a new encoder's vocabulary", low=261)
    save_every: int = _setting(200, "steps between checkpoints", low=1)
    mixed_precision: str | None = _setting(None, "instead of accelerate's", choices=("no", "bf16", "fp16"))
    gradient_checkpointing: bool = _setting(False, "recompute activations, to save memory", high=1)
    log_with: str | None = _setting(None, "accelerate's trackers, such as tensorboard,wandb")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.width % 32:
            raise InputError(f"width must be a multiple of 32, not {self.width}")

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
    task: str = _setting(PONZI, "what is detected; another task reads all functions, and names")
    negative: str | None = _setting(None, "the label that is not flagged, if not 0 or else the commonest")
    names: str | None = _setting(None, "whether the sparse features read names", choices=CHOICES["names"])
    features: str = _setting("both", "what the classifier reads", choices=("both", "embedding", "sparse"))
    head: str = _setting("svm", "the linear classifier", choices=("svm", "logistic"))
    strength: float = _setting(1.0, "inverse of the classifier's penalty, as scikit-learn's C", low=1e-6)
    self_training: str = _setting(
        "checked", "whether self-training must first gain on the inner folds", choices=("checked", "always")
    )
    confidence: float = _setting(0.95, "probability that a pseudo-label needs", low=0.5, high=1)
    rounds: int = _setting(3, "most rounds of self-training; 0 uses the labels alone")
    pseudo_weight: float = _setting(0.85, "weight of the pseudo-labels' loss, against 1 for the labels'")

    def __post_init__(self) -> None:
        super().__post_init__()
        task = self.task
        if not re.fullmatch(r"[a-z][a-z0-9_-]*", task) or task == "assessed" or task.startswith("not_"):
            raise InputError(f"the task must be a lower-case name such as honeypot, not {task!r}")

    @property
    def inputs(self) -> dict[str, Any]:
        # Other frauds lie outside the money's path, and some are tricks with names.
        return ({} if self.task == PONZI else {"functions": "all", "names": "read"}) | super().inputs
