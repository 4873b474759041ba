"""The heterogeneous graph: contracts and outside accounts, joined by calls and transfers."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from datetime import date, datetime
from functools import cached_property
from typing import Any

import numpy as np

from casper.errors import InputError
from casper.graph.history import values
from casper.sources.addresses import read_address

Moment = int | str | date | datetime
WEI_PER_ETHER = 10**18
SECONDS_PER_DAY = 86_400


@dataclass(frozen=True, eq=False)
class Edges:
    """Successful messages, as columns. One may be both a call and a transfer.

    Attributes:
        calls: How many calls the edge stands for. They count only where the receiver is a contract.
        transfers: How many transfers of a value above zero it stands for.
        wei: Exact amounts, as Python integers. None for merged edges, which have only `ether`.
        timestamp: Unix seconds, or NaN.
        position: The rank by (block, transaction, trace position), or NaN.
    """

    sender: np.ndarray
    receiver: np.ndarray
    calls: np.ndarray
    transfers: np.ndarray
    ether: np.ndarray
    wei: np.ndarray | None
    timestamp: np.ndarray
    block: np.ndarray
    position: np.ndarray

    def take(self, rows: np.ndarray) -> "Edges":
        columns = {item.name: getattr(self, item.name) for item in fields(self)}
        return replace(self, **{name: c[rows] for name, c in columns.items() if c is not None})


@dataclass(frozen=True, eq=False, repr=False)
class AccountGraph:
    """Accounts and the edges between them. A node is an index into `addresses`.

    Attributes:
        addresses: Sorted, and in lower case.
        contract_since: When the input first shows that the account is a contract. Infinity if it never does.
    """

    addresses: np.ndarray
    contract_since: np.ndarray
    edges: Edges

    def __repr__(self) -> str:
        return f"AccountGraph({len(self.addresses)} accounts, {len(self.edges.sender)} edges)"

    def __deepcopy__(self, memo: dict[int, Any]) -> "AccountGraph":
        return self  # it never changes, and scikit-learn copies an estimator's parameters for every fit

    @cached_property
    def is_contract(self) -> np.ndarray:
        return self.contract_since < np.inf

    @cached_property
    def has_timestamps(self) -> bool:
        return not np.isnan(self.edges.timestamp).any()

    @cached_property
    def has_positions(self) -> bool:
        return not np.isnan(self.edges.position).any()

    def nodes(self, addresses: Iterable[str]) -> np.ndarray:
        wanted = np.array([read_address(str(address)) for address in addresses], str)
        nodes = np.searchsorted(self.addresses, wanted)
        for node, address in zip(nodes, wanted, strict=True):
            if node == len(self.addresses) or self.addresses[node] != address:
                raise InputError(f"{address} is in none of the transactions; check the address and the files")
        return nodes

    def as_of(self, moment: Moment | None) -> "AccountGraph":
        """The graph as it was known then, that second included. A date means the end of that day in UTC.

        Nodes keep their numbers, so features still line up.
        """
        if moment is None:
            return self
        last = read_moment(moment)
        if not self.has_timestamps:
            raise InputError(
                "an as-of cut-off needs timestamps, and some rows have none; add an export with them"
            )
        since = np.where(self.contract_since <= last, self.contract_since, np.inf)
        return AccountGraph(self.addresses, since, self.edges.take(self.edges.timestamp <= last))

    def calls_to(self, node: int, from_contracts: bool) -> np.ndarray:
        """The edges that call `node`, from contracts or from outside accounts."""
        edges = self._incoming.of(node) if self.is_contract[node] else np.empty(0, int)
        return edges[
            (self.edges.calls[edges] > 0) & (self.is_contract[self.edges.sender[edges]] == from_contracts)
        ]

    def calls_from(self, node: int) -> np.ndarray:
        edges = self._outgoing.of(node)
        return edges[(self.edges.calls[edges] > 0) & self.is_contract[self.edges.receiver[edges]]]

    def transfers_from(self, node: int, to_contracts: bool) -> np.ndarray:
        edges = self._outgoing.of(node)
        wanted = self.is_contract[self.edges.receiver[edges]] == to_contracts
        return edges[(self.edges.transfers[edges] > 0) & wanted]

    def transfers_of(self, node: int) -> tuple[Edges, Edges]:
        """What `node` received, and what it sent."""
        received, sent = (self.edges.take(index.of(node)) for index in (self._incoming, self._outgoing))
        return received.take(received.transfers > 0), sent.take(sent.transfers > 0)

    def called_contracts(self) -> np.ndarray:
        """The contracts that an outside account has called."""
        edges = self.edges
        from_outside = (edges.calls > 0) & ~self.is_contract[edges.sender]
        return np.unique(edges.receiver[from_outside & self.is_contract[edges.receiver]])

    @cached_property
    def _incoming(self) -> "_EdgeIndex":
        return _EdgeIndex(self.edges.receiver, len(self.addresses))

    @cached_property
    def _outgoing(self) -> "_EdgeIndex":
        return _EdgeIndex(self.edges.sender, len(self.addresses))


class _EdgeIndex:
    def __init__(self, ends: np.ndarray, nodes: int) -> None:
        self._order = np.argsort(ends, kind="stable")
        self._bounds = np.searchsorted(ends[self._order], np.arange(nodes + 1))

    def of(self, node: int) -> np.ndarray:
        return self._order[self._bounds[node] : self._bounds[node + 1]]


def read_moment(moment: Moment) -> int:
    """The last Unix second that `moment` covers."""
    text = str(moment).strip()
    try:
        seconds = values.timestamp(text)
    except ValueError as error:
        raise InputError(f"the as-of cut-off {error}") from None
    is_whole_day = len(text) == len("2024-01-31") and "-" in text
    return seconds + SECONDS_PER_DAY - 1 if is_whole_day else seconds
