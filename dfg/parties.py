"""Whose address each value is."""

import re
from collections.abc import Callable, Collection
from enum import IntFlag

from dfg.guards import Trigger
from dfg.money import MoneyFlow
from dfg.occurrences import Call, Flow, Occurrence
from dfg.origins import Origin, built_in_sources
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


_CALLER, _OWNER, _REFERRER = Party.CALLER.value, Party.OWNER.value, Party.REFERRER.value
# An argument that comes with a deposit. It is a referrer, unless a check shows that an owner gave it.
_NAMED_WITH_DEPOSIT = max(Party).value << 1
_NAMED = Party.ARGUMENT.value | _NAMED_WITH_DEPOSIT


def trace_parties(
    money: MoneyFlow, triggers: Triggers, with_deposit: Collection[Flow]
) -> dict[Occurrence, int]:
    """The `Party` bits of every occurrence that has any."""
    seeds: dict[Occurrence, int] = {}
    conversions: dict[Occurrence, Callable[[int], int]] = dict.fromkeys(money.paths.stored, _stored)
    entries = set(money.entries)
    for flow in money.linked.flows:
        named = _NAMED_WITH_DEPOSIT if flow in with_deposit else Party.ARGUMENT.value
        seeds |= dict.fromkeys(flow.parameters if flow in entries else (), named)
        for item, origin in built_in_sources(flow):
            if origin in (Origin.CALLER, Origin.INPUT):
                seeds[item] = _CALLER if origin == Origin.CALLER else named
        for item in flow.occurrences:
            if item.kind == "literal" and _ADDRESS.fullmatch(item.name):
                seeds[item] = Party.FIXED_ADDRESS.value
            elif triggers.at(flow, item.start) >= Trigger.OWNER:
                conversions.setdefault(item, _by_owner)
                if item in seeds:
                    seeds[item] = _OWNER
            elif item.written and is_keyed(item):
                conversions[item] = _stored
        for call in flow.calls:
            if is_external(call, money):
                outputs = (call.result, *call.parts)
                seeds |= dict.fromkeys(
                    outputs, _OWNER if call.callee.text == "owner" else Party.UNKNOWN.value
                )
                conversions |= dict.fromkeys(outputs, _nothing)
    parties = money.paths.spread(seeds, conversions)
    return {item: _replaced(bits, _NAMED_WITH_DEPOSIT, _REFERRER) for item, bits in parties.items()}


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
    return _replaced(_replaced(bits, _CALLER, Party.EARLIER_CALLER.value), _NAMED, _REFERRER)


def _by_owner(bits: int) -> int:
    return _replaced(bits, _CALLER | _NAMED, _OWNER)


def _nothing(bits: int) -> int:
    return 0
