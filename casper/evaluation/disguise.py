"""Hides everything but a contract's behaviour, to test whether a verdict rests on that alone."""

from collections.abc import Iterator
from random import Random

from dfg import parse
from dfg.syntax import Contract, Function, Symbol, Unit, declared_variables
from dfg.text import SourceText, decode
from dfg.unknowns import BUILT_IN_FUNCTIONS
from solidity_aug.edits import Edit, apply

# An author may declare these too. They keep their names everywhere, since their built-in uses must.
_KEPT = BUILT_IN_FUNCTIONS | frozenset(
    """abi assert balance balanceOf block call chainid code codehash coinbase concat constructor data decode
    delegatecall difficulty encode error fallback from gas gaslimit gasprice length msg now number origin
    pop push receive require revert selector send sender sig staticcall this timestamp tokenid tokenvalue
    transfer transferFrom transferToken tx value""".split()
)
_IDLE_BODIES = (
    "{ return a * 3 + b; }",
    "{ for (uint i = 0; i < b; i++) { a += i; } return a; }",
    "{ if (a > b) { return a - b; } return b / 2; }",
)


def disguise(source: str, seed: int = 0) -> str:
    """Replace every declared name, drop the comments, and put idle functions first in each contract."""
    unit, rng = parse(source, ""), Random(seed)
    file = unit.file
    declared = sorted(set(_declared_names(unit)) - _KEPT)
    numbers = rng.sample(range(10**9), len(declared) + len(_IDLE_BODIES) * len(unit.contracts))
    names = {name: f"n{numbers.pop()}" for name in declared}
    # Old assembly reaches a variable's storage through its name.
    names |= {name + end: new + end for name, new in names.items() for end in ("_slot", "_offset")}
    opcodes = {node.start for node in unit.walk() if node.kind == "opcode"}
    edits = [
        Edit(token.start, token.end, names[token.text])
        for token in file.tokens(0, len(file.code))
        if token.kind == "word" and token.text in names and token.start not in opcodes
    ]
    for contract in unit.contracts:
        if contract.kind != "interface":
            idle = "".join(
                f" function n{numbers.pop()}(uint a, uint b) public returns (uint) {body}"
                for body in _IDLE_BODIES
            )
            inside = file.code.index(b"{", contract.start) + 1
            edits.append(Edit(inside, inside, idle))
    return decode(SourceText("", apply(file, edits)).code)


def _declared_names(scope: Unit | Contract) -> Iterator[str]:
    for item in scope.declarations:
        yield item.name
        yield from (variable.name for variable in declared_variables(item))
        match item:
            case Contract():
                yield from _declared_names(item)
            case Function():
                yield from (variable.name for variable in item.locals)
            case Symbol():
                yield from (value.name for value in item.values)
