"""`casper fetch`."""

import logging
from argparse import Namespace
from pathlib import Path
from typing import Any

from casper.cli.options import add_command
from casper.errors import InputError
from casper.reports.table import printable

logger = logging.getLogger(__name__)


def add_commands(commands: Any) -> None:
    parser = add_command(
        commands, "fetch", fetch, "0xf45717552f12ef7cb65e95476f217ea008167ae3 --transactions"
    )
    parser.add_argument("addresses", nargs="+", metavar="ADDRESS")
    parser.add_argument(
        "--transactions", action="store_true", help="save transactions and internal transactions"
    )
    parser.add_argument("--chain", default="ethereum", help="a chain's name or id (default: ethereum)")
    parser.add_argument(
        "--explorer",
        default="etherscan",
        help="etherscan (the default), with a key in ETHERSCAN_API_KEY, or blockscout, with one in "
        "BLOCKSCOUT_API_KEY",
    )
    parser.add_argument("--url", help="another server with that explorer's API")
    parser.add_argument("--rate", type=float, metavar="N", help="calls a second (default: the free plan's)")
    parser.add_argument("--output", type=Path, default=Path(), metavar="DIR", help="save here (default: .)")


def fetch(arguments: Namespace) -> int:
    """Save histories from an explorer, or resume them. Exits with 2 if any is incomplete."""
    from tqdm import tqdm

    from casper.graph.history import Gap
    from casper.graph.history.fetching import fetch_history
    from casper.sources.addresses import read_address, read_chain
    from casper.sources.explorer import Explorer
    from casper.sources.replies import Denied, ExplorerError

    if not arguments.transactions:
        raise InputError("only transactions can be fetched; add --transactions")
    addresses = dict.fromkeys(map(read_address, arguments.addresses))
    explorer = Explorer(arguments.explorer, read_chain(arguments.chain), arguments.url, arguments.rate)
    if arguments.output.exists() and not arguments.output.is_dir():
        raise InputError(f"{arguments.output} is a file; --output names a folder")
    arguments.output.mkdir(parents=True, exist_ok=True)

    status = 0
    for address in addresses:
        path = arguments.output / f"{address}.transactions.parquet"
        try:
            with tqdm(desc=address, unit=" rows", delay=1, disable=None) as progress:
                gap = fetch_history(explorer, address, path, progress.update).gap
            print(printable(str(path)))
        except Denied:
            raise  # more tries with a bad key would get the user throttled
        except ExplorerError as error:
            gap = Gap(f"{error}; run the same command to resume")
        except InputError as error:
            gap = Gap(str(error))
        if gap:
            logger.error("casper: the history of %s is incomplete: %s", address, printable(gap.reason))
            status = 2
    return status
