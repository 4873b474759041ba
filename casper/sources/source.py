"""One thing to be judged, wherever it came from."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from dfg.program import Links


@dataclass(frozen=True)
class Source:
    """Solidity text, and what the input says about it.

    Attributes:
        files: Texts by path. The first is the one under study; the others are its imports.
        contract: The deployed contract, as `Name` or `path:Name`, where the input names it.
        problem: Why the text could not be read, and what to do, if so.
        project: The folder or archive that it was found in.
        has_main_file: False where the files are equals, so that the contract may be in any of them.
        columns: The other cells of its table row, under lower-case names.
        links: The file that each import means, where its path alone does not tell.
        on_disk: Whether the paths of `files` can be opened. Otherwise they are only labels.
        logic: For a proxy, the sources that it forwards to, whether or not they could be read.
        notes: What a reader of the verdict should know about how the text was found.
    """

    id: str
    files: Mapping[str, str] = field(default_factory=dict)
    contract: str | None = None
    chain: str | None = None
    problem: str | None = None
    project: str | None = None
    has_main_file: bool = True
    columns: Mapping[str, object] = field(default_factory=dict)
    links: Links = field(default_factory=dict)
    on_disk: bool = False
    logic: tuple["Source", ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def is_project_file(self) -> bool:
        """Whether each of its contracts gets a result. A download gets one, even in a folder."""
        return self.project is not None and self.has_main_file

    @property
    def texts(self) -> list[str]:
        """Those of its logic, and its own."""
        return [text for part in self.with_logic() for text in part.files.values()]

    def with_logic(self) -> list["Source"]:
        """The code that runs at its address: what it forwards to, and then itself."""
        return [*(part for source in self.logic for part in source.with_logic()), self]


Fetch = Callable[[str, str | None], Source]
"""Gives the source at an address or link, on a chain if one is named."""


class Stream(NamedTuple):
    """Sources that are read as they are needed, and how many to expect where that is known."""

    sources: Iterator[Source]
    expected: int | None
