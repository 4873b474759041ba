"""Follows a proxy to the contracts that hold its logic."""

from collections.abc import Callable
from dataclasses import replace

from casper.errors import InputError
from casper.sources.downloads import Download
from casper.sources.source import Source

MOST_HOPS = 4
# A diamond has a contract for each facet.
MOST_CONTRACTS = 100


def follow_proxies(download: Download, load: Callable[[str], Download], address: str | None = None) -> Source:
    """The source, with that of its logic in `Source.logic`. What cannot be had is there with a problem.

    Args:
        load: Gives the download of an address, or raises `InputError`.
        address: The download's own, if it is known.
    """
    seen = {address}

    def follow(current: Download, way: list[str | None]) -> Source:
        # An explorer may name a contract as its own logic. Whether it forwards is then read from its code.
        targets = [target for target in current.forwards_to if target != way[-1]]
        logic = [step(target, way) for target in targets if target not in seen or target in way]
        if current.is_proxy and not current.forwards_to:
            logic = [_missing("an unknown address", "find the address of its logic, and scan that")]
        return replace(current.source, logic=tuple(logic))

    def step(target: str, way: list[str | None]) -> Source:
        if target in way or len(way) > MOST_HOPS or len(seen) > MOST_CONTRACTS:
            return _missing(target, "its proxies form a loop or are too many; scan that address")
        seen.add(target)
        try:
            return follow(load(target), [*way, target])
        except InputError as error:
            return _missing(target, str(error))

    return follow(download, [address])


def _missing(address: str, problem: str) -> Source:
    return Source(address, problem=problem)
