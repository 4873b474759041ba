"""Account addresses and chain ids, as users type them."""

import re

from casper.errors import InputError

CHAINS = {
    "ethereum": 1,
    "optimism": 10,
    "bsc": 56,
    "gnosis": 100,
    "polygon": 137,
    "base": 8453,
    "arbitrum": 42161,
    "avalanche": 43114,
    "sepolia": 11155111,
}
_ADDRESS = re.compile(r"0x[0-9a-f]{40}")


def read_address(text: str) -> str:
    """The address in lower case, which is how every table here spells it."""
    address = text.strip().lower()
    if not _ADDRESS.fullmatch(address):
        raise InputError(f"{text[:80]!r} is not an address, which is 0x and 40 hexadecimal digits")
    return address


def read_chain(text: str) -> int:
    name = text.strip().lower()
    if name.isdecimal():
        return int(name)
    if name not in CHAINS:
        raise InputError(f"{text!r} is not a known chain; give its id, or one of: {', '.join(CHAINS)}")
    return CHAINS[name]
