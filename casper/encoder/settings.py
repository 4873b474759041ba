"""What a model reads of a contract. These are saved with it."""

from dataclasses import dataclass

from casper.encoder.passages import Passage, passages
from casper.errors import InputError
from dfg import Tracing

CHOICES = {
    "functions": ("money", "all", "file"),
    "text": ("normal", "source"),
    "nodes": ("graph", "plain", "none", "alone"),
    "names": ("hidden", "read"),
}
MOST_PIECES = 509  # GraphCodeBERT's cap
PIECES_PER_TOKEN = 12


@dataclass(frozen=True)
class InputSettings:
    """
    Attributes:
        window_length: The slots of a window, shared between code pieces and graph nodes.
        functions: Which are encoded: those that touch `money` or its records, `all`, or the whole `file`.
        text: Whether functions are read in their `normal` form, or as their `source` has them.
        nodes: The `graph` nodes with their roles, `plain` ones without, `none`, or nodes `alone`.
        names: Whether the sparse features `read` the author's names, or they are `hidden`.
        node_slots: Above 0, a passage gets one window, as in GraphCodeBERT: code leaves this many slots
            for nodes, and what does not fit is dropped.
    """

    window_length: int = 192
    functions: str = "money"
    text: str = "normal"
    nodes: str = "graph"
    names: str = "hidden"
    node_slots: int = 0

    def __post_init__(self) -> None:
        if self.window_length < 2 * PIECES_PER_TOKEN:
            raise InputError(
                f"window_length must be at least {2 * PIECES_PER_TOKEN}, not {self.window_length}"
            )
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise InputError(f"{name} must be {' or '.join(choices)}, not {value!r}")
        if self.functions == "file" and self.text != "source":
            raise InputError("a whole file has no normal form; give --text source with --functions file")
        if not 0 <= self.node_slots <= self.window_length - 2 * PIECES_PER_TOKEN:
            raise InputError(
                f"node_slots {self.node_slots} leaves no room for code in {self.window_length} slots; "
                f"give from 0 to {self.window_length - 2 * PIECES_PER_TOKEN}, or raise --window-length"
            )

    @property
    def most_pieces(self) -> int:
        """The most pieces in a window, with `<s>` and `</s>`."""
        return min(self.window_length, MOST_PIECES + 2 if self.node_slots else self.window_length)

    def passages(self, tracing: Tracing) -> list[Passage]:
        return passages(tracing, self.functions, self.text)
