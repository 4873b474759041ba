"""What each value in a contract derives from, whatever it is named."""

from collections import defaultdict
from collections.abc import Collection
from enum import IntFlag

from dfg.analysis import LinkedFlow
from dfg.occurrences import Flow, Occurrence
from dfg.paths import Paths
from dfg.transfers import Transfer, is_itself


class Origin(IntFlag):
    """A `STORED_` origin is the plain one after it has passed through state or a struct."""

    DEPOSIT = 1
    CALLER = 2
    CLOCK = 4
    BALANCE = 8
    CHANCE = 16
    INPUT = 32
    CREATOR = 64
    STORED_DEPOSIT = 128
    STORED_CALLER = 256
    STORED_CLOCK = 512
    STORED_BALANCE = 1024
    STORED_CHANCE = 2048
    STORED_INPUT = 4096


BuiltIns = dict[Flow, list[tuple[Occurrence, int]]]
"""For each function, what `built_in_sources` finds."""

# Plain integers, because arithmetic on flags is slow.
MONEY = (Origin.DEPOSIT | Origin.STORED_DEPOSIT | Origin.BALANCE | Origin.STORED_BALANCE).value
_CALLER, _INPUT, _CREATOR = Origin.CALLER.value, Origin.INPUT.value, Origin.CREATOR.value
_STORABLE = _CREATOR - 1
_STORED_SHIFT = _CREATOR.bit_length()
# OpenZeppelin's `_msgSender()` is often used with its definition left out of the input.
_STANDARD_GETTERS = ("blockhash", "_msgSender")
_BUILT_INS = {
    name: origin.value
    for origin, names in {
        Origin.DEPOSIT: "msg.value msg.tokenvalue callvalue",
        Origin.CALLER: "msg.sender tx.origin caller origin _msgSender",
        Origin.CLOCK: "now block.timestamp block.number timestamp number",
        Origin.BALANCE: "balance selfbalance",
        Origin.INPUT: "msg.data calldataload",
        Origin.CHANCE: "blockhash block.difficulty block.prevrandao block.coinbase difficulty prevrandao",
    }.items()
    for name in names.split()
}


def trace_origins(
    linked: LinkedFlow,
    paths: Paths,
    built_ins: BuiltIns,
    entries: Collection[Flow],
    transfers: list[Transfer],
) -> dict[Occurrence, int]:
    """The `Origin` bits of every occurrence that has any."""
    running = set(linked.called_from(flow for flow in entries if not is_deployment(flow)))
    seeds: dict[Occurrence, int] = defaultdict(int)
    conversions = dict.fromkeys(paths.stored, _stored)
    for flow in linked.flows:
        for item, origin in built_ins[flow]:
            seeds[item] |= origin if flow in running else _by_creator(origin)
        if flow not in running:  # a getter of the caller, such as `_msgSender()`, gives the creator here
            conversions |= dict.fromkeys((call.result for call in flow.calls), _by_creator)
    for flow in entries:
        seeds |= dict.fromkeys(flow.parameters, _INPUT if flow in running else _CREATOR)
    for transfer in transfers:
        for item in token_deposit(transfer, paths) if transfer.is_deposit else ():
            seeds[item] |= Origin.DEPOSIT.value
    return paths.spread(seeds, conversions)


def is_deployment(flow: Flow) -> bool:
    """Whether a function runs once, at the start. Behind a proxy, an `initializer` is the constructor."""
    function = flow.function
    return (
        function is None
        or function.kind == "constructor"
        or any(modifier.children[0].text == "initializer" for modifier in function.modifiers)
    )


def token_deposit(transfer: Transfer, paths: Paths) -> list[Occurrence]:
    """The amount that is pulled in, and the definitions from which its other uses come."""

    def is_copy(item: Occurrence) -> bool:
        edges = paths.preceding.get(item, [])
        is_plain = len(edges) == 1 or all(kind == "argument" for _, _, kind in edges)
        return item.kind in ("local", "parameter") and is_plain

    copies = paths.upstream(transfer.amount, within=is_copy)
    return [item for item in copies if item.kind not in ("literal", "builtin")]


def built_in_sources(flow: Flow) -> list[tuple[Occurrence, int]]:
    """The places where a function reads the deposit, the caller, the clock and so on, with that origin."""
    named = [item for item in flow.occurrences if item.name in _BUILT_INS]
    found, sources = [], [item for item in named if item.kind == "builtin"]
    for call in flow.calls:
        name = call.callee.text
        if call.callee.target is None and (call.callee.kind == "opcode" or name in _STANDARD_GETTERS):
            sources.append(call.result)
        elif name == "balanceOf" and any(map(is_itself, call.arguments)):
            found.append((call.result, Origin.BALANCE.value))
    if not named:
        return found
    if balances := [item for item in named if item.kind == "member" and item.name == "balance"]:
        of_others = {
            target for source, target, kind in flow.edges if kind == "selects" and _is_someone_else(source)
        }
        sources += [item for item in balances if item not in of_others]
    return found + [(item, _BUILT_INS[item.name]) for item in sources if item.name in _BUILT_INS]


def is_caller(bits: int) -> bool:
    """Whether a value with these origins is the caller's address and nothing else."""
    return bits & ~_CREATOR == _CALLER


def _is_someone_else(address: Occurrence) -> bool:
    """A local or state variable often holds the contract's own address; these do not."""
    return address.kind in ("builtin", "parameter", "field") and address.name != "this"


def _stored(bits: int) -> int:
    return bits & ~_STORABLE | (bits & _STORABLE) << _STORED_SHIFT


def _by_creator(bits: int) -> int:
    return bits & ~_CALLER | _CREATOR if bits & _CALLER else bits
