"""What every stored encoder and detector has: a versioned manifest and a tokenizer."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from textwrap import shorten
from typing import Any

from tokenizers import Tokenizer

from casper.encoder.inputs import WindowBuilder
from casper.encoder.settings import InputSettings
from casper.errors import InputError

FORMAT_VERSION = 1
# Raise this when passages, windows or sparse features change: older models would misread them.
INPUTS_VERSION = 2

MANIFEST = "casper.json"
TOKENIZER = "tokenizer.json"
PRETRAINED_ENCODER = Path(__file__).with_name("pretrained")

_WRITTEN_BY = {"encoder": "casper pretrain", "checkpoint": "casper pretrain", "detector": "casper train"}


def write_manifest(folder: Path, kind: str, builder: WindowBuilder, **details: Any) -> None:
    """Write the tokenizer, then the manifest. Call it last: a folder with no manifest is no model."""
    builder.tokenizer.save(str(folder / TOKENIZER), pretty=False)
    manifest = {**stamp(kind), "inputs": asdict(builder.settings), **details}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def read_manifest(folder: Path, kind: str) -> tuple[dict[str, Any], WindowBuilder]:
    if not (folder / MANIFEST).is_file():
        raise InputError(
            f"{folder} is not a CASPER {kind} folder: it has no {MANIFEST}; "
            f"give the --output of a finished `{_WRITTEN_BY[kind]}`"
        )
    with reading(folder):
        manifest = json.loads((folder / MANIFEST).read_bytes())
        check_stamp(manifest, kind, folder)
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        return manifest, WindowBuilder(tokenizer, InputSettings(**manifest["inputs"]))


def is_foreign(encoder: str | Path) -> bool:
    """Whether an encoder's name or folder is not one that CASPER wrote."""
    return not (Path(encoder) / MANIFEST).is_file()


def stamp(kind: str) -> dict[str, Any]:
    return {"kind": kind, "format_version": FORMAT_VERSION, "inputs_version": INPUTS_VERSION}


def check_stamp(stored: dict[str, Any], kind: str, path: Path) -> None:
    for key, needed in stamp(kind).items():
        if stored.get(key) != needed:
            advice = (
                f"give the --output of `{_WRITTEN_BY[kind]}`"
                if key == "kind"
                else f"run `{_WRITTEN_BY[kind]}` anew, or use the version of CASPER that wrote it"
            )
            raise InputError(f"{path} has {key} {stored.get(key)!r}, where {needed!r} is needed; {advice}")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report any failure to load stored files in one line. Their libraries raise bare `Exception`s."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = shorten(str(error), 200)
        raise InputError(
            f"{path} is damaged or incomplete ({cause}); copy it again, or make it anew"
        ) from error


def require_unused(folder: Path, advice: str = "choose another --output") -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not an empty folder; {advice}")
