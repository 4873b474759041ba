"""Account addresses, explorer links and chain ids, as users type them."""

import re
from typing import NamedTuple

from casper.errors import InputError

CHAINS = {
    "ethereum": 1,
    "optimism": 10,
    "bsc": 56,
    "gnosis": 100,
    "polygon": 137,
    "fantom": 250,
    "base": 8453,
    "arbitrum": 42161,
    "avalanche": 43114,
    "sepolia": 11155111,
}
_CHAIN_OF_HOST = {
    host: CHAINS[name]
    for name, hosts in {
        "ethereum": "etherscan.io eth.blockscout.com",
        "optimism": "optimistic.etherscan.io optimism.blockscout.com explorer.optimism.io",
        "bsc": "bscscan.com",
        "gnosis": "gnosisscan.io gnosis.blockscout.com",
        "polygon": "polygonscan.com polygon.blockscout.com",
        "fantom": "ftmscan.com",
        "base": "basescan.org base.blockscout.com",
        "arbitrum": "arbiscan.io arbitrum.blockscout.com",
        "avalanche": "snowtrace.io snowscan.xyz",
        "sepolia": "sepolia.etherscan.io eth-sepolia.blockscout.com",
    }.items()
    for host in hosts.split()
}
_ADDRESS = re.compile(r"\b0x[0-9a-f]{40}\b", re.IGNORECASE)
_LINK = re.compile(r"(?:https?://|(?=[\w.-]+\.[a-z]+/(?:address|token)/))(?:www\.)?([^/\s]+)(\S*)", re.I)
_SOURCIFY_CHAIN = re.compile(r"/(\d{1,18})/0x", re.IGNORECASE)


class Deployment(NamedTuple):
    """`address` is in lower case."""

    address: str
    chain: int


def read_address(text: str) -> str:
    """The address in lower case, which is how every table here spells it."""
    address = text.strip().lower()
    if not _ADDRESS.fullmatch(address):
        raise InputError(f"{text[:80]!r} is not an address; write it as 0x and 40 hexadecimal digits")
    return address


def read_chain(text: str) -> int:
    name = text.strip().lower()
    if re.fullmatch(r"[1-9][0-9]{0,18}", name):
        return int(name)
    if name not in CHAINS:
        raise InputError(f"{text!r} is not a known chain; give its id, or one of: {', '.join(CHAINS)}")
    return CHAINS[name]


def chain_name(chain: int) -> str:
    return next((name for name, known in CHAINS.items() if known == chain), str(chain))


def is_deployment(text: str) -> bool:
    """Whether the text is an address or a link, or a mistyped one."""
    return bool(re.fullmatch(r"0[xX]\w{1,70}", text) or _LINK.fullmatch(text))


def read_deployment(text: str, chain: int | None) -> Deployment:
    """An address, or a link to its page. The link is never opened.

    Args:
        chain: For a text that does not tell its own. A bare address is on Ethereum by default.
    """
    link = _LINK.fullmatch(text.strip())
    if not link:
        return Deployment(read_address(text), chain or CHAINS["ethereum"])
    host, rest = link[1].lower().rpartition("@")[2], link[2].partition("?")[0]
    if not (address := _ADDRESS.search(rest)):
        raise InputError(f"the link to {host} holds no address; use the contract's own page, or its address")
    if host.endswith("sourcify.dev") and (in_path := _SOURCIFY_CHAIN.search(rest)):
        chain = int(in_path[1])
    if not (chain := _CHAIN_OF_HOST.get(host, chain)):
        raise InputError(f"the chain of a link to {host} is not known; name it with --chain")
    return Deployment(address[0].lower(), chain)


def deployment_id(text: str) -> str:
    """The address as the user spelt it. A link's query is dropped, since it may hold a key."""
    without_query = text.strip().partition("?")[0]
    return found[0] if (found := _ADDRESS.search(without_query)) else without_query[:200]
