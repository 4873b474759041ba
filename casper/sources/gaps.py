"""Finds the code that a contract runs and the input does not show."""

from collections.abc import Iterator

from casper.sources.standard import could_be_inherited, file_stem, is_standard, is_standard_import
from dfg import MoneyFlow
from dfg.occurrences import Call
from dfg.origins import Origin
from dfg.program import Program, dotted_name, imported_name
from dfg.syntax import Unit
from dfg.unknowns import BUILT_IN_FUNCTIONS

PROXY = "it is a proxy, and the logic that it forwards to is not in the input; scan its address, or its logic"


def find_gaps(program: Program, money: MoneyFlow, searched: list[Unit]) -> list[str]:
    """Each reason why part of the contract could not be read, with what to do about it.

    Args:
        searched: The files in which a break counts even if the contract uses nothing of theirs.
    """
    gaps = list(_broken_lines(program, money, searched))
    missing = [(name, unit) for name, unit in _undefined_names(program, money) if not is_standard(name, unit)]
    gaps += dict.fromkeys(_why_undefined(program, imported_name(unit, name)) for name, unit in missing)
    if _is_proxy(money):
        gaps.append(PROXY)
    return gaps


def _why_undefined(program: Program, name: str) -> str:
    if sum(name in unit.by_name for unit in program.units) > 1:
        return f"it uses {name}, which several files define; mend the import, or add its remapping"
    return (
        f"it uses {name}, which is not in the input; add its file, or scan the project with its dependencies"
    )


def _broken_lines(program: Program, money: MoneyFlow, searched: list[Unit]) -> Iterator[str]:
    called = [flow.function for flow in money.functions if flow.function]
    used = {*program.lineage(money.contract), *(function.contract for function in called)}
    files = {item.unit.file for item in used if item} | {function.file for function in called}
    for unit in (unit for unit in program.units if unit.errors and (unit in searched or unit.file in files)):
        # A break outside every contract may have swallowed any part of the file.
        # So may one in a contract that looks abstract, which the break itself can cause.
        unused = [
            contract
            for contract in unit.contracts
            if contract not in used and (contract.kind != "contract" or program.is_deployable(contract))
        ]
        for start, end in unit.errors:
            if not any(contract.start <= start and end <= contract.end for contract in unused):
                place = f" of {unit.file.path}" if len(program.units) > 1 else ""
                line = unit.file.line(start)
                yield f"line {line}{place} does not parse; check that the file is whole and compiles"
                break


def _undefined_names(program: Program, money: MoneyFlow) -> Iterator[tuple[str, Unit]]:
    """Bases, libraries and free functions that are defined nowhere, each with the file that uses it."""
    lineage = program.lineage(money.contract)
    bases = [
        (dotted_name(base.children[0]), item.unit)
        for item in lineage
        for base in item.bases
        if not program.base(item, base)
    ]
    yield from bases
    units = {unit.file: unit for unit in program.units}
    for contract in lineage:
        names = (name for using in contract.usings + contract.unit.usings for name in using.names)
        yield from ((name, contract.unit) for name in names if not program.lookup(contract, name))
    for flow in money.functions:
        unit = units[flow.function.file] if flow.function else money.contract.unit
        for call in flow.calls:
            callee = call.callee
            if callee.kind == "member" and [item.kind for item in call.receiver] == ["unknown"]:
                if call.receiver[0].name[0].isupper():
                    yield call.receiver[0].name, unit
            elif callee.kind == "name" and callee.target is None and callee.text not in BUILT_IN_FUNCTIONS:
                is_modifier = flow.function and call.node in flow.function.modifiers
                if bases and is_modifier:
                    continue  # only a base can hold one
                if _is_imported_function(program, unit, callee.text, lacks_base=bool(bases)):
                    yield callee.text, unit


def _is_imported_function(program: Program, unit: Unit, name: str, *, lacks_base: bool) -> bool:
    """With a base missing, an unknown function is taken to be that base's, unless an import may hold it."""
    if name[0].isupper():  # a conversion to a contract's type
        return False
    if not lacks_base or any(name in entry.symbols for entry in unit.imports):
        return bool(unit.imports)
    return not could_be_inherited(name) and any(
        not (entry.symbols or program.is_resolved(entry) or is_standard_import(entry))
        and not program.lookup(unit, file_stem(entry))
        for entry in unit.imports
    )


def _is_proxy(money: MoneyFlow) -> bool:
    """Whether a deposit or an unknown call can be handed to code that then runs as this contract."""
    entries = [
        flow
        for flow in money.functions
        if (code := flow.function) and code.kind != "constructor"
        if code.kind == "fallback" or "payable" in code.keywords
    ]
    return any(
        call.callee.text in ("delegatecall", "callcode") and _has_fixed_target(money, call)
        for flow in money.linked.called_from(entries)
        for call in flow.calls
    )


def _has_fixed_target(money: MoneyFlow, call: Call) -> bool:
    """Not a batch of calls to itself, nor an upgrade or a wallet that runs the code its caller names."""
    arguments = call.arguments[1:2] if call.callee.kind == "opcode" else [call.receiver]
    target = [item for argument in arguments for item in argument]
    return [item.name for item in target] != ["this"] and money.origin_of(target) != Origin.INPUT
