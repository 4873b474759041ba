"""The exports that can be read, and how to tell them apart by their columns."""

import re
import unicodedata
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from enum import IntEnum

from casper.graph.history import values


class Numbering(IntEnum):
    """How an export numbers the calls inside a transaction, best first. The numberings do not agree."""

    TREE = 0
    ETHERSCAN = 1
    BLOCKSCOUT = 2
    NONE = 3


# Names are as `column_key` spells them. The first that a file has is used.
_SHARED_COLUMNS = {
    "tx_hash": ("txhash", "transactionhash", "hash"),
    "block": ("block", "blockno", "blocknumber"),
    "timestamp": ("timestamp", "unixtimestamp", "blocktimestamp"),
    "transaction_index": ("transactionindex",),
    "from": ("from", "fromaddress", "actionfrom"),
    "to": ("to", "txto", "toaddress", "actionto"),
    "created": ("contractaddress", "receiptcontractaddress", "resultaddress"),
    "value": ("valuewei", "value", "valuestring", "valuebinary", "actionvalue"),
    "call_type": ("calltype", "actioncalltype"),
    "selector": ("selector", "input", "actioninput"),
}
TOKEN_COLUMNS = {"tokenvalue", "tokensymbol", "tokendecimal", "tokenid", "tokenaddress", "erc20"}


@dataclass(frozen=True, eq=False)
class Format:
    """One kind of export.

    Attributes:
        signs: The columns that mark it.
        outcomes: Columns that tell whether a call failed, with their readers.
        own_columns: The columns that mean something else, or nothing, in other formats.
        required: The roles that it must have, beside the parties and the time.
        outcome_optional: Whether it is ever written with no outcome column.
        row_caps: Row counts at which its service cuts an export off.
    """

    name: str
    signs: tuple[str, ...]
    outcomes: Mapping[str, Callable[[str], bool | None]] = field(default_factory=dict)
    own_columns: Mapping[str, str] = field(default_factory=dict)
    required: tuple[str, ...] = ("value", "tx_hash")
    numbering: Numbering = Numbering.ETHERSCAN
    all_internal: bool = False
    outcome_optional: bool = False
    row_caps: tuple[int, ...] = ()

    def roles(self, keys: Collection[str]) -> dict[str, str]:
        """The column that plays each role, among those that a file has."""
        candidates = _SHARED_COLUMNS | {role: (key,) for role, key in self.own_columns.items()}
        return {role: key for role, names in candidates.items() for key in reversed(names) if key in keys}


_API_OUTCOMES = {"iserror": values.error_flag, "txreceiptstatus": values.success_flag}
_WEB_COLUMNS = {"value_in": "valuein", "value_out": "valueout", "status": "status"}
_WEB_OUTCOMES: Mapping[str, Callable[[str], bool]] = {"status": values.status_word, "errcode": bool}

CONTRACT_LIST = Format(
    "a list of contracts",
    ("address",),
    own_columns={"address": "address", "history": "history", "complete_until": "completeuntil"},
)
_FORMATS = (
    Format(
        "a CASPER table",
        ("valuewei",),
        {"iserror": values.error_flag},
        {"trace": "trace", "type": "type", "kind": "kind"},
        required=("tx_hash", "kind"),
    ),
    Format(
        "Etherscan's CSV of internal transactions",
        ("txto", "valuein"),
        _WEB_OUTCOMES,
        _WEB_COLUMNS | {"type": "type"},
        required=(*_WEB_COLUMNS, "tx_hash"),
        numbering=Numbering.NONE,
        all_internal=True,
        row_caps=(5000,),
    ),
    Format(
        "Etherscan's CSV of transactions",
        ("valuein",),
        _WEB_OUTCOMES,
        _WEB_COLUMNS,
        required=(*_WEB_COLUMNS, "tx_hash"),
        numbering=Numbering.NONE,
        row_caps=(5000,),
    ),
    Format(
        "Blockscout's CSV of internal transactions",
        ("fromaddress", "unixtimestamp", "calltype"),
        {"errcode": bool},
        {"call_number": "index", "type": "type"},
        all_internal=True,
        row_caps=(10_000,),
    ),
    Format(
        "Blockscout's CSV of transactions",
        ("fromaddress", "unixtimestamp"),
        {"status": values.status_word},
        row_caps=(10_000,),
    ),
    Format(
        "cryo's traces",
        ("actionfrom",),
        {"error": bool},
        {"trace": "traceaddress", "type": "actiontype"},
        required=("value", "trace"),
        numbering=Numbering.TREE,
    ),
    Format(
        "traces from ethereum-etl or BigQuery",
        ("fromaddress", "tracetype"),
        {"status": values.success_flag, "error": bool},
        {"trace": "traceaddress", "type": "tracetype"},
        required=("value", "trace"),
        numbering=Numbering.TREE,
    ),
    Format(
        "transactions from ethereum-etl, BigQuery or cryo",
        ("fromaddress",),
        dict.fromkeys(("receiptstatus", "status", "success"), values.success_flag),
        outcome_optional=True,
    ),
    Format(
        "Blockscout's internal transactions",
        ("from", "transactionhash", "index"),
        _API_OUTCOMES,
        {"call_number": "index", "type": "type"},
        all_internal=True,
        row_caps=(10_000,),
    ),
    Format(
        "an explorer's list of transactions",
        ("from", "hash"),
        _API_OUTCOMES,
        {"trace": "traceid", "internal_type": "type"},
        row_caps=(1000, 10_000),
    ),
)


def column_key(name: str) -> str:
    """A header without its case, spacing, punctuation or coin: `Value_IN(ETH)` is `valuein`."""
    return re.sub(r"\(.*\)|[^a-z0-9]", "", unicodedata.normalize("NFKC", name).lower())


def recognise(keys: Collection[str]) -> Format | None:
    for candidate in _FORMATS:
        if all(sign in keys for sign in candidate.signs):
            return candidate
    return (
        CONTRACT_LIST
        if "address" in keys and not _SHARED_COLUMNS.keys() & CONTRACT_LIST.roles(keys)
        else None
    )
