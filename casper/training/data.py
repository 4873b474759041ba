"""Reads training data from anything that `datasets` can open, as well as from what a scan reads."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from textwrap import shorten
from typing import Any

from casper.errors import InputError
from casper.extras import require_extras
from casper.sources import Source, read_sources
from casper.sources.texts import source_of_text

COLUMNS = ("source", "id", "label", "family", "fold")

_BUILDERS = {
    ".parquet": "parquet",
    ".csv": "csv",
    ".tsv": "csv",
    ".jsonl": "json",
    ".json": "json",
    ".arrow": "arrow",
}
_SAVED = ("state.json", "dataset_dict.json")
_CLEAN = re.compile(r"no[nt]|(?:no|neg(?:ative)?|safe|benign|normal|legit\w*|clean|honest|other)\b", re.I)
_HUB_NAME = re.compile(r"[\w-][\w.-]*/[\w-]+(?:\.\d+)*")


@dataclass(frozen=True)
class DataOptions:
    """
    Attributes:
        columns: For any of `COLUMNS`, the name that it has in the data.
        subset: The configuration of a data set that has several.
        split: The split of a data set that has several.
        streaming: Read a data set's rows as they arrive, and download no more than `max_rows` need.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    subset: str | None = None
    split: str | None = None
    streaming: bool = False
    max_rows: int | None = None

    @property
    def for_pool(self) -> "DataOptions":
        """Unlabelled data need have no column but its source."""
        return replace(self, columns={role: name for role, name in self.columns.items() if role == "source"})


def read_data(names: Iterable[str | Path], options: DataOptions | None = None) -> Iterator[Source]:
    """The rows of files, folders, saved data sets, and data sets of the Hugging Face Hub, in order."""
    options = options or DataOptions()
    if options.max_rows is not None and options.max_rows < 1:
        raise InputError(f"max_rows must be at least 1, not {options.max_rows}")
    return chain.from_iterable([islice(_open(str(name), options), options.max_rows) for name in names])


def from_rows(rows: Iterable[Mapping[str, Any]], name: str = "data", **columns: str) -> Iterator[Source]:
    """Sources from a `Dataset`, an `IterableDataset` or any mappings. `source="code"` renames a column."""
    features = getattr(rows, "features", None) or {}
    named = {key: _class_values(kind.names) for key, kind in features.items() if hasattr(kind, "names")}
    for number, row in enumerate(rows, 1):
        cells = {key.strip().lower(): value for key, value in row.items()}
        cells |= {key.strip().lower(): names.get(row[key]) for key, names in named.items()}
        cells = _renamed(cells, {"source": "source"} | columns, name)
        text, id_ = cells.pop("source"), str(f"{name}:{number}" if cells.get("id") is None else cells["id"])
        source = source_of_text(id_, text if isinstance(text, str) else "")
        yield replace(source, contract=cells.get("contract") or source.contract, columns=cells)


def _class_values(names: list[str]) -> dict[int, str | int]:
    """A `ClassLabel`'s numbers often follow the alphabet, so only its names say which class is clean."""
    is_clean = [bool(_CLEAN.match(name)) for name in names]
    if len(names) == 2 and sum(is_clean) == 1:
        return {number: int(not clean) for number, clean in enumerate(is_clean)}
    return dict(enumerate(names))


def _open(name: str, options: DataOptions) -> Iterator[Source]:
    if (dataset := _dataset(name, options)) is not None:
        return from_rows(_one_split(dataset, name, options.split), name, **options.columns)
    return (_with_columns(source, options.columns, name) for source in read_sources([Path(name)]))


def _dataset(name: str, options: DataOptions) -> Any:
    """What `datasets` makes of a name, or None where a scan's readers, which forgive more, serve."""
    path = Path(name)
    suffix, is_saved = path.suffix.lower(), any((path / marker).is_file() for marker in _SAVED)
    if path.is_file():
        is_dataset = suffix == ".arrow" or (
            suffix in _BUILDERS and ("source" in options.columns or _is_rows(path))
        )
    elif path.is_dir():
        suffixes = {item.suffix.lower() for item in path.rglob("*")}
        is_dataset = is_saved or (
            ".sol" not in suffixes and not suffixes.isdisjoint(_BUILDERS.keys() - {".json"})
        )
    else:
        is_dataset = bool(_HUB_NAME.fullmatch(name)) and not path.parent.exists()
        if not is_dataset:
            raise InputError(f"{name} does not exist; give a path, or a data set on the Hub as owner/name")
    if not is_dataset:
        return None

    require_extras("train")
    import datasets

    try:
        if is_saved:
            return datasets.load_from_disk(name)
        if path.is_file():
            separator = {"sep": "\t"} if suffix == ".tsv" else {}
            return datasets.load_dataset(
                _BUILDERS[suffix], data_files=name, streaming=options.streaming, **separator
            )
        return datasets.load_dataset(name, options.subset, streaming=options.streaming)
    except Exception as error:  # it raises many kinds, for the network and for each format
        cause = shorten(str(error.__cause__ or error), 300)
        if path.exists():
            raise InputError(f"{name} cannot be opened ({cause}); save it again, as Parquet") from error
        raise InputError(
            f"{name} cannot be opened as a path or from the Hugging Face Hub ({cause}); "
            "check its name, --data-subset and the network"
        ) from error


def _is_rows(path: Path) -> bool:
    """`Dataset.to_json` writes rows to a `.json`, which a scan takes for an explorer's download."""
    with path.open("rb") as file:
        return path.suffix.lower() == ".json" and b'"source"' in file.read(4096).replace(b'\\"', b"")


def _one_split(dataset: Any, name: str, split: str | None) -> Any:
    if not isinstance(dataset, dict):
        return dataset
    if split is None and len(dataset) == 1:
        return next(iter(dataset.values()))
    if split not in dataset:
        raise InputError(f"{name} has the splits {', '.join(dataset)}; choose one with --data-split")
    return dataset[split]


def _with_columns(source: Source, columns: Mapping[str, str], name: str) -> Source:
    if not columns or not source.columns:
        return source
    cells = _renamed(dict(source.columns), columns, name)
    return replace(
        source,
        id=str(cells["id"]) if "id" in columns and cells["id"] is not None else source.id,
        columns=cells,
    )


def _renamed(cells: dict[str, Any], columns: Mapping[str, str], name: str) -> dict[str, Any]:
    for role, column in columns.items():
        if column.lower() not in cells:
            raise InputError(
                f"{name} has no `{column}` column; name one of {', '.join(cells)} with --{role}-column"
            )
    return cells | {role: cells[column.lower()] for role, column in columns.items()}
