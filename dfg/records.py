"""Tells a participant's own record from a common sum or someone else's record."""

from collections.abc import Iterator, Mapping

from dfg.occurrences import Flow, Occurrence
from dfg.parties import Party
from dfg.paths import Paths, is_transient
from dfg.syntax import EMPTY, Struct
from dfg.types import element_type


def is_own_record(write: Occurrence, flow: Flow, paths: Paths, parties: Mapping[Occurrence, int]) -> bool:
    """Whether a write goes to the caller's own entry: one that is found by their address, or a fresh one."""

    def is_caller(key: Occurrence) -> bool:
        return bool(parties.get(key, 0) & Party.CALLER.value)

    keys = subscripts(write, paths)
    if addresses := list(filter(_holds_address, keys)):
        return any(map(is_caller, addresses))
    return write.variable not in flow.accumulated or any(
        is_caller(item) for key in keys for item in _keys_behind(key, paths)
    )


def subscripts(item: Occurrence, paths: Paths) -> list[Occurrence]:
    """The subscripts that pick a place, also where it is reached through a struct or a pointer."""
    keys, places, seen = [], [item], {item}
    for place in places:
        for source, _, kind in paths.preceding.get(place, ()):
            if kind == "selects" and not _has_parts(source, as_subscript=source.start > place.start):
                keys.append(source)
            elif source not in seen and (kind == "selects" or (is_transient(place) and _has_parts(source))):
                seen.add(source)
                places.append(source)
    return keys


def _keys_behind(key: Occurrence, paths: Paths) -> Iterator[Occurrence]:
    """The subscripts by which a key was itself looked up, as in `players[ids[msg.sender]]`."""
    for item in paths.upstream([key], within=is_transient):
        if not is_transient(item):
            yield from subscripts(item, paths)


def _has_parts(item: Occurrence, *, as_subscript: bool = False) -> bool:
    if as_subscript or item.variable is None:
        return not as_subscript and item.kind == "call"
    return element_type(item.variable.type) is not EMPTY or isinstance(item.variable.type.target, Struct)


def _holds_address(item: Occurrence) -> bool:
    if item.variable is None:
        return item.name in ("msg.sender", "tx.origin", "_msgSender")
    type_ = item.variable.type
    while (element := element_type(type_)) is not EMPTY:
        type_ = element
    return type_.text.startswith("address")
