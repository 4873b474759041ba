"""From what a user names, files and perhaps addresses, to a graph and the contracts to report on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pyarrow as pa

from casper.errors import InputError
from casper.graph.accounts import AccountGraph, Moment, read_moment
from casper.graph.building import build_graph, is_merged_graph, labelled_addresses, read_merged_graph
from casper.graph.history import Gap, History, read_history
from casper.graph.history.table import is_one_of
from casper.sources.addresses import read_address


class UnknownContract(InputError):
    """The transactions do not show whose history they are."""


@dataclass(frozen=True)
class Study:
    """`gaps` has the targets whose histories are known to be incomplete."""

    graph: AccountGraph
    targets: list[str]
    warnings: tuple[str, ...] = ()
    gaps: dict[str, Gap] = field(default_factory=dict)

    def warnings_for(self, address: str) -> list[str]:
        gap = [f"the history is incomplete: {self.gaps[address].reason}"] if address in self.gaps else []
        return [*gap, *self.warnings]


def open_study(paths: Sequence[Path], addresses: Sequence[str] = (), as_of: Moment | None = None) -> Study:
    """Read exports, or one folder that holds a merged graph.

    Args:
        addresses: The targets. By default they are the contracts that the input lists or labels, else the
            one that is in every row, else every contract that an outside account called.
    """
    targets = list(dict.fromkeys(map(read_address, addresses)))
    if any(map(is_merged_graph, paths)):
        if len(paths) > 1:
            raise InputError("a folder with a merged graph cannot be joined with other inputs; give it alone")
        study = Study(
            read_merged_graph(paths[0]), targets or list(map(read_address, labelled_addresses(paths[0])))
        )
    else:
        study = _of_history(read_history(*paths), targets)
    whole = study.graph
    targets = study.targets or whole.addresses[whole.called_contracts()].tolist()
    if not targets:
        raise UnknownContract("the input does not show which account is the contract; name it with --address")
    for address, is_contract in zip(targets, whole.is_contract[whole.nodes(targets)], strict=True):
        if not is_contract:
            raise InputError(f"{address} is an outside account, not a contract; check the address")
    graph = whole.as_of(as_of)
    too_early = len(whole.edges.sender) and not len(graph.edges.sender)
    warnings = (f"nothing had happened by the cut-off, {as_of}",) if too_early else ()
    last = math.inf if as_of is None else read_moment(as_of)
    gaps = {
        a: gap for a, gap in study.gaps.items() if gap.complete_until is None or gap.complete_until < last
    }
    return Study(graph, targets, study.warnings + warnings, gaps)


def _of_history(history: History, named: list[str]) -> Study:
    table = history.table
    if not (len(table) or named or history.contracts):
        raise InputError("the files hold no transactions; export them again, for a wider range of dates")
    senders = set(table["from"].filter(is_one_of(table["kind"], "external")).to_pylist())
    targets = named or list(history.contracts) or _common_contract(table, senders)
    present = {*table["from"].unique().to_pylist(), *table["to"].unique().to_pylist()}
    gaps = {address: gap for address, gap in history.contracts.items() if gap}
    for address in targets:
        if len(table) and address not in present:
            if named and address not in history.contracts:
                raise InputError(f"{address} is in none of the transactions; check the address and the files")
            gaps.setdefault(address, Gap("none of the transactions involves it"))
    # Only an outside account can start a transaction, whatever the user takes it for.
    listed = {address: gap for address, gap in history.contracts.items() if address not in senders}
    graph = build_graph(replace(history, contracts=listed), set(targets) - senders)
    return Study(graph, targets, history.warnings, gaps)


def _common_contract(table: pa.Table, senders: set[str]) -> list[str]:
    """The contract that every row involves, as in an explorer's export of one address."""
    for first in table.slice(0, 1).to_pylist():
        for address in (first["from"], first["to"]):
            involved = is_one_of(table["from"], address) | is_one_of(table["to"], address)
            if address and address not in senders and involved.all():
                return [address]
    return []
