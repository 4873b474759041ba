"""Sources and their passages as the rows of a `datasets.Dataset`, and back."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from datasets import Dataset, Features, List, Value

from casper.encoder.passages import Passage
from casper.sources import Source
from dfg.text import decode, encode

PASSAGES = List({name: List(Value("string" if name == "tokens" else "int32")) for name in Passage._fields})
# Bytes, because Arrow's strings cannot hold the stray bytes that real files have.
_SOURCE = {
    "paths": List(Value("binary")),
    "texts": List(Value("large_binary")),
    "contract": Value("binary"),
    "layout": Value("string"),
}


def to_dataset(sources: Iterable[Source]) -> Dataset:
    rows = [
        {
            "paths": [encode(path) for path in source.files],
            "texts": [encode(text) for text in source.files.values()],
            "contract": encode(source.contract or ""),
            "layout": _layout(source),
        }
        for source in sources
    ]
    return Dataset.from_list(rows, features=Features(_SOURCE))


def to_source(row: Mapping[str, Any]) -> Source:
    files = {decode(path): decode(text) for path, text in zip(row["paths"], row["texts"], strict=True)}
    layout = json.loads(row["layout"]) if row["layout"] else {}
    return _source(files, decode(row["contract"]) or None, **layout)


def to_passages(cell: Iterable[Mapping[str, Any]]) -> list[Passage]:
    """From a cell of the type `PASSAGES`."""
    return [Passage(**part) for part in cell]


def _layout(source: Source) -> str:
    """How the files of a project or download fit together, and a proxy's logic. A lone file needs nothing."""
    is_plain = source.has_main_file and not source.links and not source.logic
    return "" if is_plain else json.dumps(_relations(source))


def _relations(source: Source) -> dict[str, Any]:
    logic = [
        {"files": dict(part.files), "contract": part.contract, **_relations(part)} for part in source.logic
    ]
    return {"has_main_file": source.has_main_file, "links": list(source.links.items()), "logic": logic}


def _source(
    files: dict[str, str], contract: str | None, has_main_file: bool = True, links: Any = (), logic: Any = ()
) -> Source:
    return Source(
        "",
        files,
        contract,
        problem=None if files else "it was not read",
        has_main_file=has_main_file,
        links={tuple(key): path for key, path in links},
        logic=tuple(_source(**part) for part in logic),
    )
