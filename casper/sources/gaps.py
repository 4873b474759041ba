"""Finds the code that a contract runs and the input does not show."""

import re
from collections.abc import Iterator

from dfg import MoneyFlow
from dfg.occurrences import Call
from dfg.origins import Origin
from dfg.program import Program, dotted_name
from dfg.unknowns import BUILT_IN_FUNCTIONS

# Standard code that pays no participant on its own account, so its absence hides no payout.
_WELL_KNOWN = frozenset(
    """AccessControl AccessControlEnumerable Address Context Counters Crowdsale ECDSA EIP712 EnumerableMap
    EnumerableSet ERC20 ERC20Burnable ERC20Capped ERC20Detailed ERC20Pausable ERC20Permit ERC20Votes ERC165
    ERC721 ERC721Burnable ERC721Enumerable ERC721Holder ERC721URIStorage ERC1155 ERC1155Holder ERC2981
    FixedPoint Initializable Math MerkleProof Ownable Ownable2Step Pausable ReentrancyGuard SafeCast SafeERC20
    SafeMath Strings TimedCrowdsale TransferHelper VRFConsumerBase VRFConsumerBaseV2 console""".split()
)
# `IERC20` or `IVault`, but not `ICO`. An interface holds no code.
_INTERFACE = re.compile(r"I(?:ERC\d|[A-Z][a-z]{2})")


def find_gaps(program: Program, money: MoneyFlow) -> list[str]:
    """Each reason why part of the contract could not be read."""
    gaps = list(_broken_lines(program, money))
    missing = [name for name in dict.fromkeys(_undefined_names(program, money)) if not _is_well_known(name)]
    gaps += [f"it uses {name}, which is not in the input" for name in missing]
    if _is_proxy(money):
        gaps.append("it is a proxy, and the logic that it forwards to is not in the input")
    return gaps


def _is_well_known(name: str) -> bool:
    standard = name.removesuffix("Upgradeable").removesuffix("UpgradeSafe")
    return standard in _WELL_KNOWN or bool(_INTERFACE.match(name))


def _broken_lines(program: Program, money: MoneyFlow) -> Iterator[str]:
    called = [flow.function.contract for flow in money.functions if flow.function]
    used = {*program.lineage(money.contract), *called}
    for unit in (unit for unit in program.units if unit.errors):
        # A break outside every contract may have swallowed any part of the file.
        # So may one in a contract that looks abstract, which the break itself can cause.
        unused = [
            contract
            for contract in unit.contracts
            if contract not in used and (contract.kind != "contract" or program.is_deployable(contract))
        ]
        for start, end in unit.errors:
            if not any(contract.start <= start and end <= contract.end for contract in unused):
                place = "" if unit is program.units[0] else f" of {unit.file.path}"
                yield f"line {unit.file.line(start)}{place} does not parse"
                break


def _undefined_names(program: Program, money: MoneyFlow) -> Iterator[str]:
    """Bases, libraries and free functions that are defined nowhere. A missing interface holds no code."""
    lineage = program.lineage(money.contract)
    bases = [
        dotted_name(base.children[0])
        for item in lineage
        for base in item.bases
        if not program.base(item, base)
    ]
    yield from bases
    for contract in lineage:
        yield from (
            name for using in contract.usings for name in using.names if not program.lookup(contract, name)
        )
    for flow in money.functions:
        for call in flow.calls:
            callee = call.callee
            if callee.kind == "member" and [item.kind for item in call.receiver] == ["unknown"]:
                if call.receiver[0].name[0].isupper():
                    yield call.receiver[0].name
            elif callee.kind == "name" and callee.target is None and callee.text not in BUILT_IN_FUNCTIONS:
                # With a base missing, an unknown function is taken to be that base's.
                if not bases and not callee.text[0].isupper() and money.contract.unit.imports:
                    yield callee.text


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
