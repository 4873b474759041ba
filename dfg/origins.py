"""What each value in a contract derives from, whatever it is named."""

from collections import defaultdict
from enum import IntFlag

from dfg.analysis import LinkedFlow
from dfg.occurrences import Edge, Flow, Occurrence
from dfg.syntax import Function
from dfg.transfers import Transfer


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


# Plain integers, because arithmetic on flags is slow.
_STORABLE = Origin.CREATOR.value - 1
_STORED_SHIFT = Origin.CREATOR.bit_length()
_BALANCE = ("member", "balance")
_BUILT_INS = {
    name: origin.value
    for origin, names in {
        Origin.DEPOSIT: "msg.value msg.tokenvalue callvalue",
        Origin.CALLER: "msg.sender tx.origin caller origin",
        Origin.CLOCK: "now block.timestamp block.number timestamp number",
        Origin.BALANCE: "balance selfbalance",
        Origin.CHANCE: "blockhash block.difficulty block.prevrandao block.coinbase difficulty prevrandao",
    }.items()
    for name in names.split()
}


def trace_origins(
    linked: LinkedFlow, entries: list[Function], transfers: list[Transfer]
) -> dict[Occurrence, int]:
    """The `Origin` bits of every occurrence that has any."""
    edges = [edge for flow in linked.flows for edge in flow.edges] + linked.links
    following: dict[Occurrence, list[Edge]] = defaultdict(list)
    for edge in edges:
        if edge.kind != "selects":
            following[edge.source].append(edge)

    seeds: dict[Occurrence, int] = defaultdict(int)
    entry_set = set(entries)
    for flow in linked.flows:
        _seed(flow, flow.function in entry_set, seeds)
    deposited = {item for transfer in transfers if transfer.is_deposit for item in transfer.amount}
    for item in deposited | {
        edge.source for edge in edges if edge.target in deposited and edge.kind == "comesFrom"
    }:
        seeds[item] |= Origin.DEPOSIT.value

    # What came in as an argument must not return to other callers, or `SafeMath.add` would mix every
    # origin. Each call already derives from its own arguments.
    returnable, origins = defaultdict(int, seeds), defaultdict(int, seeds)
    pending = list(seeds)
    while pending:
        source = pending.pop()
        for _, target, kind in following.get(source, ()):
            bits, free = origins[source], returnable[source]
            if kind == "stores":
                bits = free = bits & ~_STORABLE | (bits & _STORABLE) << _STORED_SHIFT
            elif kind == "argument":
                free = 0
            elif kind == "returns":
                bits = free
            if bits & ~origins[target] or free & ~returnable[target]:
                origins[target] |= bits
                returnable[target] |= free
                pending.append(target)
    return {item: bits for item, bits in origins.items() if bits}


def _seed(flow: Flow, is_entry: bool, seeds: dict[Occurrence, int]) -> None:
    deploying = flow.function is None or flow.function.kind == "constructor"
    sources = [
        item for item in flow.occurrences if item.kind == "builtin" or (item.kind, item.name) == _BALANCE
    ]
    for call in flow.calls:
        if call.callee.kind == "opcode" or (call.callee.text == "blockhash" and call.callee.target is None):
            sources.append(call.result)
        elif call.callee.text == "balanceOf" and any(
            item.name == "this" for arg in call.arguments for item in arg
        ):
            seeds[call.result] |= Origin.BALANCE.value
    for item in sources:
        if origin := _BUILT_INS.get(item.name):
            seeds[item] |= Origin.CREATOR.value if deploying and origin == Origin.CALLER else origin
    if is_entry:
        for parameter in flow.parameters:
            seeds[parameter] |= (Origin.CREATOR if deploying else Origin.INPUT).value
