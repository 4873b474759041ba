"""Named sets of settings, and the order in which the places that give settings override each other."""

import tomllib
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

from casper.encoder.folder import is_foreign
from casper.errors import InputError
from casper.training.settings import PretrainSettings, Settings, TrainSettings

S = TypeVar("S", bound=Settings)

PRESETS: dict[str, dict[str, Any]] = {
    "paper": {
        "encoder": "microsoft/graphcodebert-base",
        # GraphCodeBERT's input, at its default lengths of 256 for code and 64 for data flow.
        "functions": "file",
        "text": "source",
        "nodes": "plain",
        "window_length": 320,
        "node_slots": 64,
        "masked_steps": 0,
        "contrastive_rate": 1e-5,
        "warm_up": 0.0,
        "weight_decay": 0.0,
        "beta2": 0.999,
        "temperature": 2.0,
        "stub_share": 1.0,
        "split_parts": 4,
        "features": "embedding",
        "head": "logistic",
        "self_training": "always",
        "rounds": 10,
    }
}
# A compact encoder's rates would wipe out what a pre-trained one knows.
_FOR_FOREIGN_ENCODERS = {"masked_steps": 0, "masked_rate": 5e-5, "contrastive_rate": 2e-5}
_KEYS = {
    "preset",
    "encoder",
    *(item.name for kind in (PretrainSettings, TrainSettings) for item in fields(kind)),
}


def resolve_settings(
    kind: type[S], given: Mapping[str, Any], config: Path | None = None
) -> tuple[S, str | None]:
    """The settings and the encoder. What is `given` overrides the config file, which overrides the preset."""
    chosen = _read_config(config) | {key: value for key, value in given.items() if value is not None}
    if (preset := chosen.get("preset")) and str(preset) not in PRESETS:
        raise InputError(f"preset must be one of {', '.join(PRESETS)}, not {preset!r}")
    chosen = PRESETS.get(preset or "", {}) | chosen
    encoder = str(chosen["encoder"]) if chosen.get("encoder") else None
    chosen = (_FOR_FOREIGN_ENCODERS if encoder and is_foreign(encoder) else {}) | chosen
    return kind(**{item.name: chosen[item.name] for item in fields(kind) if item.name in chosen}), encoder


def _read_config(path: Path | None) -> dict[str, Any]:
    try:
        entries = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path else {}
    except ValueError as error:
        raise InputError(f"{path} is not a TOML file of `setting = value` lines: {error}") from error
    entries = {key.lower().replace("-", "_"): value for key, value in entries.items()}
    if unknown := sorted(entries.keys() - _KEYS):
        raise InputError(f"{path} has the unknown setting {unknown[0]}; --help lists the settings")
    return entries
