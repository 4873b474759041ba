"""`casper fetch`."""

import logging
from argparse import Namespace
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from casper.cli.explorers import add_explorer_options, chosen_chain, open_lookup
from casper.cli.options import add_command
from casper.errors import InputError
from casper.escaping import printable
from casper.sources.addresses import Deployment, read_deployment

logger = logging.getLogger(__name__)

Saver = Callable[[Deployment], str | None]
"""Saves what there is of one contract, and says what is missing."""


def add_commands(commands: Any) -> None:
    parser = add_command(
        commands, "fetch", fetch, "0xf45717552f12ef7cb65e95476f217ea008167ae3 --output saved"
    )
    parser.add_argument(
        "addresses", nargs="+", metavar="ADDRESS", help="an address, an explorer's link, or a list of them"
    )
    parser.add_argument(
        "--transactions",
        action="store_true",
        help="save transactions and internal transactions, not the source",
    )
    parser.add_argument("--output", type=Path, default=Path(), metavar="DIR", help="save here (default: .)")
    add_explorer_options(parser)


def fetch(arguments: Namespace) -> int:
    """Save contracts' sources, or their histories, from an explorer. Exits with 2 if any is incomplete."""
    from casper.sources.lists import read_addresses
    from casper.sources.replies import Denied, ExplorerError

    chain = chosen_chain(arguments)
    deployments = dict.fromkeys(read_deployment(text, chain) for text in read_addresses(arguments.addresses))
    save = _history_saver(arguments) if arguments.transactions else _source_saver(arguments)
    if arguments.output.exists() and not arguments.output.is_dir():
        raise InputError(f"{arguments.output} is a file; --output names a folder")
    arguments.output.mkdir(parents=True, exist_ok=True)

    status = 0
    for deployment in deployments:
        try:
            missing = save(deployment)
        except Denied:
            raise  # more tries with a bad key would get the user throttled
        except ExplorerError as error:
            missing = f"{error}; run the same command to resume"
        except InputError as error:
            missing = str(error)
        if missing:
            subject = "history" if arguments.transactions else "source"
            logger.error(
                "casper: the %s of %s is incomplete: %s", subject, deployment.address, printable(missing)
            )
            status = 2
    return status


def _source_saver(arguments: Namespace) -> Saver:
    from casper.sources.saved import save_source

    lookup = open_lookup(arguments)

    def save(deployment: Deployment) -> str | None:
        fetched = lookup.fetch(deployment)
        if path := save_source(fetched, arguments.output):
            print(printable(str(path)))
        return fetched.missing

    return save


def _history_saver(arguments: Namespace) -> Saver:
    from tqdm import tqdm

    from casper.graph.history.fetching import fetch_history
    from casper.sources.explorer import SOURCIFY, Explorer

    if arguments.explorer == SOURCIFY:
        raise InputError("sourcify has no transactions; use --explorer etherscan or blockscout")
    explorer = cache(
        lambda chain: Explorer(arguments.explorer or "etherscan", chain, arguments.url, arguments.rate)
    )
    explorer(1)  # a bad option is refused before any work

    def save(deployment: Deployment) -> str | None:
        address, chain = deployment
        path = arguments.output / f"{address}.transactions.parquet"
        with tqdm(desc=address, unit=" rows", delay=1, disable=None) as progress:
            gap = fetch_history(explorer(chain), address, path, progress.update).gap
        print(printable(str(path)))
        return gap.reason if gap else None

    return save
