"""What the transforms need to know of a source: its functions, and where each variable is used."""

import re
from collections import defaultdict

from dfg import Analysis
from dfg.syntax import Function, Node, Variable
from solidity_aug.edits import Edit

_WORD = re.compile(rb"[A-Za-z_$][\w$]*")
_DOCUMENTED_NAME = re.compile(rb"@(?:param|return)\s+([\w$]+)")
_STRIDE = 256


class Outline:
    """One source, parsed and bound.

    Attributes:
        functions: The functions with a body that parsed whole.
        uses: The nodes that name each variable, apart from its declaration.
        pinned: Names that are written somewhere that is not bound, and so must stay as they are.
        taken: Every word in the source, and each new name handed out.
    """

    def __init__(self, source: str) -> None:
        self.unit = Analysis(source).program.units[0]
        self.file = self.unit.file
        self.scopes = [self.unit, *self.unit.contracts]
        self.functions = [
            function
            for scope in self.scopes
            for function in scope.functions
            if function.body
            and not any(start <= function.end and function.start <= end for start, end in self.unit.errors)
        ]
        self.taken = {word.decode() for word in set(_WORD.findall(self.file.code))}
        self.uses: dict[Variable, list[Node]] = defaultdict(list)
        self.pinned = {
            word.decode() for span in self.unit.errors for word in _WORD.findall(self.file.code, *span)
        }
        for node in self.unit.walk():
            if node.kind in ("name", "member", "call", "error"):
                self._collect(node)

    def _collect(self, node: Node) -> None:
        if node.kind in ("name", "member") and isinstance(node.target, Variable):
            self.uses[node.target].append(node)
        elif node.kind == "name" and node.target is None:
            self.pinned.add(node.text)
        elif node.kind == "call":
            self.pinned.update(part.text for part in node.children if part.kind == "named")
        elif node.kind == "error":
            self.pinned.update(word.decode() for word in _WORD.findall(self.file.code, node.start, node.end))

    def before_comments(self, offset: int) -> int:
        """Where the spaces and comments that end at `offset` begin."""
        while offset and not (rest := self.file.code[max(0, offset - _STRIDE) : offset].rstrip()):
            offset = max(0, offset - _STRIDE)
        return offset and max(0, offset - _STRIDE) + len(rest)

    def rename_declaration(self, variable: Variable, name: str, function: Function | None) -> list[Edit]:
        """Rename a variable where it is declared, and in the NatSpec that solc checks against it."""
        edits = [Edit(variable.start, variable.end, name)]
        if function and variable.kind != "local":
            comments = self.before_comments(function.start)
            for match in _DOCUMENTED_NAME.finditer(self.file.data, comments, function.start):
                if match[1].decode() == variable.name:
                    edits.append(Edit(*match.span(1), name))
        return edits


def rename_use(node: Node, name: str) -> Edit:
    return Edit(node.end - len(node.text), node.end, name)
