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


def trace_parties(
    money: MoneyFlow, triggers: Triggers, with_deposit: Collection[Flow]
) -> dict[Occurrence, int]:
    """The `Party` bits of every occurrence that has any."""
    seeds: dict[Occurrence, int] = {}
    conversions: dict[Occurrence, Callable[[int], int]] = dict.fromkeys(money.paths.stored, _stored)
    for flow in money.linked.flows:
        named = Party.REFERRER if flow in with_deposit else Party.ARGUMENT
        for item, origin in built_in_sources(flow):
            if party := {Origin.CALLER.value: Party.CALLER, Origin.INPUT.value: named}.get(origin):
                seeds[item] = (Party.OWNER if triggers.at(flow, item.start) >= Trigger.OWNER else party).value
        for call in flow.calls:
            if _is_external(call, money):
                seeds[call.result] = (Party.OWNER if call.callee.text == "owner" else Party.UNKNOWN).value
                conversions[call.result] = _nothing
            elif triggers.at(flow, call.node.start) >= Trigger.OWNER:
                conversions[call.result] = _by_owner
        for item in flow.occurrences:
            if item.kind == "literal" and _ADDRESS.fullmatch(item.name):
                seeds[item] = Party.FIXED_ADDRESS.value
            elif item.written and is_keyed(item):
                conversions[item] = _stored
    for flow in money.entries:
        for parameter in flow.parameters:
            # The check that the caller is the owner may follow the declaration.
            uses = [
                use for use in flow.occurrences if use.variable is parameter.variable and use is not parameter
            ]
            by_owner = bool(uses) and triggers.at(flow, uses[-1].start) >= Trigger.OWNER
            seeds[parameter] = (
                Party.OWNER if by_owner else Party.REFERRER if flow in with_deposit else Party.ARGUMENT
            ).value
    return money.paths.spread(seeds, conversions)


def is_keyed(item: Occurrence) -> bool:
    """Whether it is state with many places, so that a later read may find what another call wrote."""
    variable = item.variable
    return (
        variable is not None
        and variable.shared
        and (variable.kind == "field" or variable.type.kind in ("array_type", "mapping_type"))
    )


def _is_external(call: Call, money: MoneyFlow) -> bool:
    """Another contract's answer is not made of the question."""
    if call in money.linked.callees or call.callee.kind == "opcode" or call.callee.text == "_msgSender":
        return False
    return bool(call.receiver) or call.callee.kind != "member"


def _replaced(bits: int, old: Party, new: Party) -> int:
    return bits & ~old.value | new.value if bits & old.value else bits


def _stored(bits: int) -> int:
    return _replaced(_replaced(bits, Party.CALLER, Party.EARLIER_CALLER), Party.ARGUMENT, Party.REFERRER)


def _by_owner(bits: int) -> int:
    return _replaced(bits, Party.CALLER, Party.OWNER)


def _nothing(bits: int) -> int:
    return 0
