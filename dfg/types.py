"""As much of Solidity's types as it takes to find a member and to choose an overload.

A type is a `Node`, and `EMPTY` is an unknown one.
"""

from collections.abc import Sequence

from dfg.program import Program
from dfg.syntax import EMPTY, Contract, Declaration, Function, Node, Struct, Symbol, Unit, Variable, type_key


def elementary(name: str) -> Node:
    return Node("elementary", 0, 0, name)


ADDRESS, BOOL, BYTES, UINT = map(elementary, ("address", "bool", "bytes", "uint256"))
NUMBER, TEXT = Node("literal", 0, 0, "number"), Node("literal", 0, 0, "text")

BUILT_IN_TYPES = {
    name: type_
    for type_, names in (
        (ADDRESS, "sender origin coinbase ecrecover"),
        (BOOL, "send"),
        (BYTES, "data code encode encodePacked encodeWithSelector encodeWithSignature encodeCall"),
        (UINT, "value balance length timestamp number now gas gasleft gasprice difficulty chainid"),
        (elementary("bytes32"), "keccak256 sha3 sha256 blockhash codehash"),
        (elementary("bytes4"), "sig selector interfaceId"),
    )
    for name in names.split()
}
_LITERAL_FITS = {"number": ("uint", "int", "bytesN", "address"), "text": ("string", "bytes", "bytesN")}
_EXACT, _CONVERTS, _UNKNOWN, _CLASHES = 2, 1, 0, -100


def type_of(declaration: Declaration | None) -> Node:
    if isinstance(declaration, Variable):
        return declaration.type
    if isinstance(declaration, Contract | Struct | Symbol):
        return Node("user_type", 0, 0, declaration.name, target=declaration)
    return Node("user_type", 0, 0, target=declaration) if isinstance(declaration, Unit) else EMPTY


def literal_type(text: str) -> Node:
    return BOOL if text in ("true", "false") else TEXT if text.endswith(("'", '"')) else NUMBER


def element_type(container: Node) -> Node:
    if container.kind in ("array_type", "mapping_type"):
        return container.children[container.kind == "mapping_type"]
    return EMPTY


def result_type(callee: Function | Variable) -> Node:
    """What a function or a public variable's getter returns."""
    if isinstance(callee, Function):
        types = tuple(result.type for result in callee.results)
        return types[0] if len(types) == 1 else Node("tuple", 0, 0, children=types)
    type_ = callee.type
    while (element := element_type(type_)) is not EMPTY:
        type_ = element
    return EMPTY if type_.text == "function" else type_


def choose_overload(
    program: Program, candidates: Sequence[Declaration], types: list[Node]
) -> Function | Symbol | None:
    """The function or event that takes this many arguments and fits their types best; the first of equals."""
    fitting = [
        item
        for item in candidates
        if isinstance(item, Function | Symbol) and len(item.parameters) == len(types)
    ]
    if len(fitting) < 2:
        return fitting[0] if fitting else None

    def score(item: Function | Symbol) -> int:
        return sum(
            fit(program, given, taken.type) for given, taken in zip(types, item.parameters, strict=True)
        )

    return max(fitting, key=score)


def fit(program: Program, given: Node, wanted: Node) -> int:
    """How well a value of one type serves as another. Below zero, it cannot."""
    if given is EMPTY or wanted is EMPTY or given.text == "var":
        return _UNKNOWN
    if given.kind == "literal":
        return _CONVERTS if _family(wanted) in _LITERAL_FITS[given.text] else _CLASHES
    if given.target and wanted.target:
        if given.target is wanted.target:
            return _EXACT
        inherits = isinstance(given.target, Contract) and wanted.target in program.lineage(given.target)
        return _CONVERTS if inherits else _CLASHES
    if type_key(given) == type_key(wanted):
        return _EXACT
    if given.kind == "user_type":  # before 0.5 a contract is an address, and an unbound name may be anything
        return _UNKNOWN if given.target is None or _family(wanted) == "address" else _CLASHES
    return _CONVERTS if _family(given) == _family(wanted) and _width(given) <= _width(wanted) else _CLASHES


def _family(type_: Node) -> str:
    key = type_key(type_)
    stem = key.rstrip("0123456789")
    return "bytesN" if stem == "bytes" and stem != key else stem


def _width(type_: Node) -> int:
    key = type_key(type_)
    return int(key[len(key.rstrip("0123456789")) :][:3] or 0)
