"""Lists the code whose flow is missing from the graph."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from dfg.occurrences import Call, Flow
from dfg.program import Program, dotted_name
from dfg.syntax import Contract, Function, Unit, Variable
from dfg.text import SourceText

BUILT_IN_FUNCTIONS = frozenset(
    """addmod blobhash blockhash ecrecover gasleft keccak256 log0 log1 log2 log3 log4 mulmod ripemd160
    selfdestruct sha256 sha3 suicide trcToken""".split()
)
_OPAQUE_OPCODES = dict.fromkeys(("sload", "sstore", "tload", "tstore"), "assembly uses storage by slot")
_OPAQUE_OPCODES |= dict.fromkeys(("mstore", "mstore8", "mcopy"), "assembly writes to memory")
_OPAQUE_OPCODES |= dict.fromkeys(("jump", "jumpi"), "assembly jumps")

Finding = tuple[SourceText, int, int, str]


@dataclass(frozen=True, slots=True, order=True)
class Unknown:
    file: str
    line: int
    end_line: int
    reason: str


def find_unknowns(program: Program, flows: Iterable[Flow]) -> list[Unknown]:
    findings = [finding for unit in program.units for finding in _in_declarations(program, unit)]
    findings += [finding for flow in flows for finding in _in_code(flow)]
    return sorted(
        {
            Unknown(file.path, file.line(start), file.line(max(start, end - 1)), reason)
            for file, start, end, reason in findings
        }
    )


def _in_declarations(program: Program, unit: Unit) -> Iterator[Finding]:
    yield from ((unit.file, start, end, "it does not parse") for start, end in unit.errors)
    for contract in unit.contracts:
        for base in contract.bases:
            if not program.base(contract, base):
                yield unit.file, base.start, base.end, _undefined(dotted_name(base.children[0]))


def _in_code(flow: Flow) -> Iterator[Finding]:
    for item in flow.occurrences:
        if item.kind == "unknown" and item.name not in ("msg", "block", "tx"):
            yield item.file, item.start, item.end, _undefined(item.name)
    for call in flow.calls:
        if reason := _why_not_followed(call):
            yield call.result.file, call.node.start, call.node.end, reason


def _why_not_followed(call: Call) -> str | None:
    name, target = call.callee.text, call.callee.target
    if name in ("delegatecall", "callcode") and target is None:
        return "code from another address runs as this contract"
    if isinstance(target, Variable) and target.type.text == "function":
        return f"{name} holds a function, whose call is not followed"
    if call.callee.kind == "routine":
        return f"{name} is an assembly function, whose call is not followed"
    if call.callee.kind == "opcode":
        return _OPAQUE_OPCODES.get(name)
    if call.callee.kind == "name" and not isinstance(target, Function | Contract | Variable):
        return None if name in BUILT_IN_FUNCTIONS else _undefined(name)
    if call.callee.kind == "member" and target is None and call.callee.children[0].text == "super":
        return _undefined(f"super.{name}")
    return None


def _undefined(name: str) -> str:
    return f"{name} is not defined in the input"
