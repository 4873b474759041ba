"""A hash that is equal for copies which differ only in names, comments, constants and layout."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

from casper.sources.contracts import Candidate
from dfg.syntax import EMPTY, Declaration, Function, Node, Variable, type_key

# Their text is a name that the author chose, and no declaration is bound to it.
_UNBOUND_NAMES = {"named", "routine"}


class _Outline(NamedTuple):
    """A declaration's syntax with its names taken out, and what those names stand for, in order."""

    shape: str
    names: list[Declaration]


def fingerprint(candidate: Candidate) -> str:
    """Covers the state and the code that can run, inherited or not, in whatever order it was written.

    Stored baselines match on it, so a change here needs a new `reports.records.FORMAT_VERSION`.
    """
    numbers: dict[Declaration, int] = {}
    digest = hashlib.sha256()

    def add(outlines: Iterable[_Outline]) -> None:
        # A name is known by where it first appears, which tells `a.send(b)` from `a.send(a)`.
        for shape, names in outlines:
            digest.update(f"{shape}{[numbers.setdefault(name, len(numbers)) for name in names]}".encode())

    functions = [_function(flow.function) for flow in candidate.money.functions if flow.function]
    add(sorted(functions, key=lambda outline: outline.shape))
    state = [_outline([], [item], []) for contract in candidate.lineage for item in contract.variables]
    add(sorted(state, key=lambda outline: (outline.shape, numbers.get(outline.names[0], -1))))
    return digest.hexdigest()[:32]


def _function(function: Function) -> _Outline:
    words = [function.kind, *sorted(function.keywords), str(len(function.parameters))]
    code = [*function.modifiers, function.body or EMPTY]
    shape, names = _outline(words, function.parameters + function.results, code)
    return _Outline(shape, [function, *names])


def _outline(words: list[str], variables: list[Variable], code: list[Node]) -> _Outline:
    names: list[Declaration] = list(variables)
    roots = [part for variable in variables for part in (variable.type, variable.value)] + code
    for node in (node for root in roots for node in root.walk()):
        if node.target is not None:
            names.append(node.target)
        words.append(f"{node.kind}/{len(node.children)}/{_kept_text(node)}")
    return _Outline(" ".join(words), names)


def _kept_text(node: Node) -> str:
    if node.target is not None or node.kind in _UNBOUND_NAMES:
        return ""
    if node.kind == "literal":
        return node.text if node.text in ("true", "false") else ""
    return type_key(node) if node.kind == "elementary" else node.text
