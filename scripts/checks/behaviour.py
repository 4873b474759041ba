"""Runs a contract in an EVM on seeded random calls, and records all that can be seen from outside."""

import re
from random import Random
from typing import Any, NamedTuple

import eth_abi
from eth_abi.grammar import ABIType, TupleType, parse
from eth_utils.abi import function_abi_to_4byte_selector, get_abi_input_types
from pyrevm import EVM, BlockEnv, CfgEnv, Env

from checks.compiler import Build

_ACCOUNTS = [f"0x{number:02x}{'ab' * 19}" for number in range(1, 6)]
_AMOUNTS = [10**15, 10**16, 10**17, 5 * 10**17, 10**18, 2 * 10**18, 10**19]
_NUMBERS = [0, 1, 1, 2, 3, 10, 100, 1000, 10**9, *_AMOUNTS]
_CREATE2 = re.compile(r"\bcreate2\s*\(|\{\s*salt\s*:")
_GAS = 30_000_000
_CALLS = 200


class Step(NamedTuple):
    """One call. `output` is what it returned, or why it reverted."""

    succeeded: bool
    output: str
    events: list[Any]
    balances: list[int]
    paid_out: bool


def main_contract(source: str, build: Build) -> str | None:
    """The largest contract that needs no linked library.

    A source that uses CREATE2 has none: the addresses that it makes are hashes of code, which a view changes.
    """
    if _CREATE2.search(source):
        return None
    names = {node["name"] for node in build.ast["nodes"] if node.get("contractKind") == "contract"}
    sizes = {
        name: len(code) for name, (_, code) in build.contracts.items() if name in names and code.isalnum()
    }
    return max(sizes, key=sizes.__getitem__, default=None)


def run(abi: list[dict[str, Any]], code: str, seed: int) -> list[Step]:
    """The steps of one history, or none if the constructor refuses random arguments."""
    rng = Random(seed)
    evm = EVM(Env(CfgEnv(limit_contract_code_size=2**24)), gas_limit=_GAS, spec_id="CANCUN")
    for account in _ACCOUNTS:
        evm.set_balance(account, 10**24)
    block, now = 10**7, 1_700_000_000
    evm.set_block_env(_block(block, now))
    constructor = next((item for item in abi if item["type"] == "constructor"), {"type": "constructor"})
    try:
        address = evm.deploy(_ACCOUNTS[0], bytes.fromhex(code) + _arguments(constructor, rng), gas=_GAS)
    except RuntimeError:
        return []
    entries = [item for item in abi if item["type"] in ("function", "fallback", "receive")]
    entries.sort(key=lambda item: (item["type"], item.get("name", ""), _types(item)))
    weights = [{"payable": 6, "nonpayable": 3}.get(item["stateMutability"], 1) for item in entries]
    steps = []
    for entry in rng.choices(entries, weights, k=_CALLS) if entries else ():
        wait = rng.choice([15, 15, 3600, 86400])
        block, now = block + wait // 15, now + wait
        evm.set_block_env(_block(block, now))
        steps.append(_call(evm, address, entry, rng))
    return steps


def _block(number: int, timestamp: int) -> BlockEnv:
    return BlockEnv(number=number, timestamp=timestamp, prevrandao=timestamp.to_bytes(32), excess_blob_gas=0)


def _call(evm: EVM, address: str, entry: Any, rng: Random) -> Step:
    data = (
        function_abi_to_4byte_selector(entry) + _arguments(entry, rng) if entry["type"] == "function" else b""
    )
    value = rng.choice(_AMOUNTS) if entry["stateMutability"] == "payable" else 0
    held = evm.get_balance(address) + value
    try:
        output = bytes(evm.message_call(rng.choice(_ACCOUNTS), address, data, value, gas=_GAS)).hex()
        assert evm.result is not None
        succeeded, events = True, [(log.topics, log.data[1]) for log in evm.result.logs]
    except RuntimeError as error:
        # The message also gives the gas used, which a view may change.
        output, succeeded, events = str(error).partition("output:")[2], False, []
    balances = [evm.get_balance(account) for account in (address, *_ACCOUNTS)]
    return Step(succeeded, output, events, balances, succeeded and balances[0] < held)


def _types(entry: Any) -> list[str]:
    return get_abi_input_types(entry) if entry.get("inputs") else []


def _arguments(entry: Any, rng: Random) -> bytes:
    types = _types(entry)
    return eth_abi.encode(types, [_random_value(parse(name), rng) for name in types])


def _random_value(type_: ABIType, rng: Random) -> Any:
    if type_.is_array:
        length = type_.arrlist[-1][0] if type_.arrlist and type_.arrlist[-1] else 2
        return [_random_value(type_.item_type, rng) for _ in range(length)]
    if isinstance(type_, TupleType):
        return [_random_value(part, rng) for part in type_.components]
    base, size = type_.base, type_.sub  # type: ignore[attr-defined]
    match base:
        case "address":
            return rng.choice(_ACCOUNTS)
        case "bool":
            return rng.random() < 0.5
        case "string":
            return rng.choice(["", "a", "name"])
        case "bytes" | "function":
            return rng.randbytes(24 if base == "function" else size or 20)
    return rng.choice(_NUMBERS) % 2 ** (size - 1)
