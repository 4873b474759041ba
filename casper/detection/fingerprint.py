"""A hash that is equal for copies which differ only in names, comments, constants and layout."""

import hashlib
from collections import Counter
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
    functions = [_function(flow.function) for flow in candidate.money.functions if flow.function]
    state = [_outline([], [item], []) for contract in candidate.lineage for item in contract.variables]
    counts = Counter(outline.shape for outline in functions + state)
    numbers: dict[Declaration, int] = {}
    digest = hashlib.sha256()
    # Those with a shape of their own go first, so that the names in them can put the look-alikes in order.
    for outlines, alike in ((functions + state, False), (functions, True), (state, True)):
        chosen = [outline for outline in outlines if (counts[outline.shape] > 1) == alike]
        chosen.sort(key=lambda outline: (outline.shape, [numbers.get(name, -1) for name in outline.names]))
        for shape, names in chosen:
            # A name is known by where it first appears, which tells `a.send(b)` from `a.send(a)`.
            digest.update(f"{shape}{[numbers.setdefault(name, len(numbers)) for name in names]}".encode())
    return digest.hexdigest()[:32]


def _function(function: Function) -> _Outline:
    words = [function.kind, *sorted(function.keywords), str(len(function.parameters))]
    code = [node for modifier in function.modifiers for node in modifier.walk()] + (function.nodes or [EMPTY])
    shape, names = _outline(words, function.parameters + function.results, code)
    return _Outline(shape, [function, *names])


def _outline(words: list[str], variables: list[Variable], code: list[Node]) -> _Outline:
    nodes: list[Node] = []
    for variable in variables:
        for root in (variable.type, variable.value):
            nodes += root.walk() if root.children else (root,)
    nodes += code
    words += [
        f"{node.kind}/{len(node.children)}/{_kept_text(node) if node.text and not node.target else ''}"
        for node in nodes
    ]
    return _Outline(" ".join(words), [*variables, *[node.target for node in nodes if node.target]])


def _kept_text(node: Node) -> str:
    if node.kind in _UNBOUND_NAMES:
        return ""
    if node.kind == "literal":
        return node.text if node.text in ("true", "false") else ""
    return type_key(node) if node.kind == "elementary" else node.text
