"""One thing to be judged, wherever it came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Source:
    """Solidity text, and what the input says about it.

    Attributes:
        files: Texts by path. The first is the one under study; the others are its imports.
        has_main_file: False where the files are equals, so that the contract may be in any of them.
        contract: The deployed contract, where the input names it.
        problem: Why the text could not be read, if so.
        project: The folder that it is a file of. There, each of its contracts gets a result.
        columns: The other cells of its table row, under lower-case names.
    """

    id: str
    files: Mapping[str, str] = field(default_factory=dict)
    contract: str | None = None
    chain: str | None = None
    problem: str | None = None
    project: str | None = None
    has_main_file: bool = True
    columns: Mapping[str, object] = field(default_factory=dict)
