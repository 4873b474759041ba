"""The options with which `casper scan` and `casper fetch` choose an explorer."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from casper.sources.addresses import CHAINS, read_chain

if TYPE_CHECKING:
    from casper.sources.lookup import Lookup


def add_explorer_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("addresses")
    group.add_argument(
        "--chain", help=f"a chain's id, or one of {', '.join(CHAINS)} (default: a link's own, else ethereum)"
    )
    group.add_argument(
        "--explorer",
        choices=("sourcify", "etherscan", "blockscout"),
        help="ask only this one (default: sourcify, then those with a key in ETHERSCAN_API_KEY or "
        "BLOCKSCOUT_API_KEY; etherscan for transactions)",
    )
    group.add_argument("--url", help="another server with that explorer's API")
    group.add_argument("--rate", type=float, metavar="N", help="calls a second (default: the free plan's)")
    group.add_argument("--refresh", action="store_true", help="ask again for sources that are cached")


def chosen_chain(arguments: Namespace) -> int | None:
    return None if arguments.chain is None else read_chain(arguments.chain)


def open_lookup(arguments: Namespace) -> "Lookup":
    from casper.sources.lookup import Lookup

    return Lookup(
        arguments.explorer, chosen_chain(arguments), arguments.url, arguments.rate, arguments.refresh
    )
