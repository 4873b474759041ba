"""Whose address each value is."""

import re
from collections.abc import Callable, Collection
from enum import IntFlag

from dfg.money import MoneyFlow
from dfg.occurrences import Call, Flow, Occurrence
from dfg.origins import Origin
from dfg.triggers import Triggers

# A mask is all `f`s and zeros; the burn address is often written short.
_ADDRESS = re.compile(r"0x(?![fF0]+$)(?:[\da-fA-F]{36,44}|0*dead)", re.IGNORECASE)


class Party(IntFlag):
    """An owner is also any address that the deployer or an owner chose."""

    CALLER = 1
    EARLIER_CALLER = 2
    REFERRER = 4
    OWNER = 8
    FIXED_ADDRESS = 16
    ARGUMENT = 32
    UNKNOWN = 64


_CALLER, _EARLIER_CALLER, _REFERRER, _OWNER, _FIXED_ADDRESS, _ARGUMENT, _UNKNOWN = map(int, Party)
_FROM_OUTSIDE = {Origin.CALLER.value: _CALLER, Origin.INPUT.value: None}
# An argument that comes with a deposit. It is a referrer, unless a check shows that an owner gave it.
_NAMED_WITH_DEPOSIT = max(Party).value << 1
_NAMED = _ARGUMENT | _NAMED_WITH_DEPOSIT


def trace_parties(
    money: MoneyFlow, triggers: Triggers, with_deposit: Collection[Flow]
) -> dict[Occurrence, int]:
    """The `Party` bits of every occurrence that has any."""
    seeds: dict[Occurrence, int] = {}
    entries, owner_only = money.entries, triggers.owner_only
    conversions: dict[Occurrence, Callable[[int], int]] = dict.fromkeys(owner_only, _by_owner)
    conversions |= dict.fromkeys(money.paths.stored, _stored)
    for flow in money.linked.flows:
        named = _NAMED_WITH_DEPOSIT if flow in with_deposit else _ARGUMENT
        for item in flow.parameters if flow in entries else ():
            seeds[item] = _OWNER if item in owner_only else named
        for item, origin in money.built_ins[flow]:
            if origin in _FROM_OUTSIDE:
                seeds[item] = _OWNER if item in owner_only else _FROM_OUTSIDE[origin] or named
        for item in flow.occurrences:
            if item.kind == "literal" and _ADDRESS.fullmatch(item.name):
                seeds[item] = _FIXED_ADDRESS
            elif item.written and item not in owner_only and is_keyed(item):
                conversions[item] = _stored
        for call in flow.calls:
            for output in (call.result, *call.parts) if is_external(call, money) else ():
                seeds[output] = _OWNER if call.callee.text == "owner" else _UNKNOWN
                conversions[output] = _nothing
    parties = money.paths.spread(seeds, conversions)
    for item, bits in parties.items():
        if bits & _NAMED_WITH_DEPOSIT:
            parties[item] = _replaced(bits, _NAMED_WITH_DEPOSIT, _REFERRER)
    return parties


def is_keyed(item: Occurrence) -> bool:
    """Whether it is state with many places, so that a later read may find what another call wrote."""
    variable = item.variable
    return (
        variable is not None
        and variable.shared
        and (variable.kind == "field" or variable.type.kind in ("array_type", "mapping_type"))
    )


def is_external(call: Call, money: MoneyFlow) -> bool:
    """Another contract's answer is not made of the question."""
    if call in money.linked.callees or call.callee.kind == "opcode" or call.callee.text == "_msgSender":
        return False
    return bool(call.receiver) or call.callee.kind != "member"


def _replaced(bits: int, old: int, new: int) -> int:
    return bits & ~old | new if bits & old else bits


def _stored(bits: int) -> int:
    return _replaced(_replaced(bits, _CALLER, _EARLIER_CALLER), _NAMED, _REFERRER)


def _by_owner(bits: int) -> int:
    return _replaced(bits, _CALLER | _NAMED, _OWNER)


def _nothing(bits: int) -> int:
    return 0
