"""Reads a contract out of JSON: the replies of explorers, and the inputs and artifacts of compilers."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from casper.errors import InputError
from casper.sources.addresses import chain_name, read_address, read_chain
from casper.sources.imports import read_remappings, remapped_links
from casper.sources.languages import BYTECODE, VYPER, is_json
from casper.sources.replies import ExplorerError, is_reply, unwrap
from casper.sources.source import Source
from casper.sources.trees import MOST_DOWNLOAD_BYTES
from dfg.text import encode

UNVERIFIED = (
    "the contract is not verified, so its source is not public; check the chain, or try another explorer"
)

_ONLY_LINKED = "the JSON links to sources that it does not hold; scan their folder"
_LOGIC_KEYS = ("Implementation", "ImplementationAddress", "ImplementationAddresses")


class NoContract(InputError):
    """The input is sound, and is about something else."""


@dataclass(frozen=True)
class Download:
    """
    Attributes:
        forwards_to: The addresses of its logic, if the explorer takes it for a proxy and names them.
    """

    source: Source
    is_proxy: bool = False
    forwards_to: list[str] = field(default_factory=list)


def parse_json(text: str) -> Any:
    if len(encode(text)) > MOST_DOWNLOAD_BYTES:
        raise InputError(
            f"the JSON is over the limit of {MOST_DOWNLOAD_BYTES:,} bytes; save each contract by itself"
        )
    text = text.removeprefix("\ufeff").strip()
    try:
        # Etherscan wraps standard JSON in a second pair of braces.
        return json.loads(text[1:-1] if re.match(r"\{\s*\{", text) else text, strict=False)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the JSON is cut off or malformed ({error}); download it again") from None


def read_download(id_: str, value: Any) -> Download:
    """
    Raises:
        NoContract: It has none of the known shapes.
        InputError: It holds an explorer's error, or is damaged.
    """
    try:
        download = _by_shape(_contract_object(value))
    except (AttributeError, KeyError, TypeError) as error:
        raise InputError(f"the download is damaged ({error!r}); download it again") from None
    return replace(download, source=replace(download.source, id=id_, has_main_file=False))


def _contract_object(value: Any) -> dict[str, Any]:
    if is_reply(value):
        try:
            value = unwrap(value)
        except ExplorerError as error:
            raise InputError(f"the download is an error ({error}); download it again") from None
    if isinstance(value, list) and len(value) > 1 and "SourceCode" in value[0]:
        raise InputError(f"the JSON holds {len(value)} contracts; save each in its own file")
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    return value if isinstance(value, dict) else {}


def _by_shape(item: dict[str, Any]) -> Download:
    if "SourceCode" in item or (
        "Address" in item and item.keys() <= {"Address", "ABI", "IsProxy", *_LOGIC_KEYS}
    ):
        return _etherscan(item)
    if item.keys() & {"source_code", "creation_bytecode", "is_verified"}:
        return _blockscout_rest(item)
    if {"match", "address"} <= item.keys() or {"sources", "compilation"} <= item.keys():
        return _sourcify(item)
    if isinstance(item.get("input"), dict) and "sources" in item["input"]:  # build-info
        return Download(_compiler_input(item["input"]))
    if _is_file_map(item) or _is_file_map(item.get("sources"), ("content", "urls", "keccak256")):
        return Download(_compiler_input(item))
    if "contractName" in item and isinstance(item.get("source"), str):  # Truffle's artifact
        name = str(item["contractName"])
        return Download(Source("", {f"{name}.sol": item["source"]}, name))
    if item.keys() & {"bytecode", "deployedBytecode"}:
        raise NoContract(BYTECODE)
    raise NoContract(
        "the JSON holds no contract's source; give an explorer's download or solc's standard JSON"
    )


def _etherscan(item: dict[str, Any]) -> Download:
    """Also Blockscout's version of the same API."""
    text, name = item.get("SourceCode") or "", item.get("ContractName")
    path = item.get("ContractFileName") or item.get("FileName")
    if is_json(text):
        source = _compiler_input(parse_json(text))
    else:
        others = {other["Filename"]: other["SourceCode"] for other in item.get("AdditionalSources") or []}
        source = _main_and_others(
            path or f"{name or 'Contract'}.sol", text, others, item.get("CompilerSettings")
        )
    if "vyper" in str(item.get("CompilerVersion")).lower():
        source = replace(source, problem=VYPER)
    is_proxy = item.get("Proxy") in ("1", 1) or str(item.get("IsProxy")).lower() == "true"
    logic = _addresses([item.get(key) for key in _LOGIC_KEYS]) if is_proxy else []
    return Download(_named(source, path, name), is_proxy, logic)


def _blockscout_rest(item: dict[str, Any]) -> Download:
    name, path = item.get("name"), item.get("file_path")
    others = {other["file_path"]: other["source_code"] for other in item.get("additional_sources") or []}
    text, settings = item.get("source_code") or "", item.get("compiler_settings")
    source = _main_and_others(path or f"{name or 'Contract'}.sol", text, others, settings)
    logic = _addresses([item.get("implementations")])
    return Download(_in_language(_named(source, path, name), item.get("language")), bool(logic), logic)


def _sourcify(item: dict[str, Any]) -> Download:
    compilation, proxy = item.get("compilation") or {}, item.get("proxyResolution") or {}
    if item.get("sources"):
        source = _compiler_input(
            {"sources": item["sources"], "settings": compilation.get("compilerSettings")}
        )
    elif item.get("match"):
        source = Source(
            "", problem="the download has no source; ask Sourcify for `fields=sources,compilation`"
        )
    else:
        source = Source("", problem=UNVERIFIED)
    source = _named(source, None, compilation.get("fullyQualifiedName") or compilation.get("name"))
    with suppress(InputError):
        source = replace(source, chain=chain_name(read_chain(str(item.get("chainId")))))
    source = _in_language(source, compilation.get("language"))
    return Download(source, bool(proxy.get("isProxy")), _addresses([proxy.get("implementations")]))


def _compiler_input(item: dict[str, Any]) -> Source:
    """solc's standard JSON or metadata, or only its `sources`."""
    if _is_file_map(item):
        item = {"sources": item}
    settings = item.get("settings") or {}
    # A file that is only linked to is missing, as an import can be. It may also be the contract itself.
    files = {path: entry["content"] for path, entry in item["sources"].items() if "content" in entry}
    path, name = next(iter((settings.get("compilationTarget") or {}).items()), (None, None))
    if not files:  # such metadata lies beside the sources in Sourcify's folders
        raise NoContract(_ONLY_LINKED)
    if len(files) < len(item["sources"]) and path not in files:
        raise InputError(_ONLY_LINKED)
    return _in_language(_named(_linked(files, settings), path, name), item.get("language"))


def _main_and_others(path: str, text: str, others: Mapping[str, str], settings: Any) -> Source:
    if not text.strip():
        return Source("", problem=UNVERIFIED)
    return _linked({path: text} | {name: code for name, code in others.items() if name != path}, settings)


def _linked(files: dict[str, str], settings: Any) -> Source:
    if not all(isinstance(text, str) for text in (*files, *files.values())):
        raise TypeError("a file is not text")
    remappings = settings.get("remappings") if isinstance(settings, dict) else None
    return Source("", files, links=remapped_links(files, read_remappings(remappings or [])))


def _is_file_map(value: Any, keys: tuple[str, ...] = ("content",)) -> bool:
    entries = value.values() if isinstance(value, dict) else ()
    return bool(entries) and all(isinstance(entry, dict) and entry.keys() & keys for entry in entries)


def _named(source: Source, path: str | None, name: str | None) -> Source:
    if not name:
        return source
    return replace(source, contract=f"{path}:{name}" if path and ":" not in name else name.strip())


def _in_language(source: Source, language: str | None) -> Source:
    if not language or language.lower() == "solidity":
        return source
    return replace(source, problem=VYPER.replace("Vyper", language[:40].title()))


def _addresses(values: list[Any]) -> list[str]:
    def texts(value: Any) -> Iterator[Any]:
        for entry in value if isinstance(value, list) else [value]:
            yield entry.get("address") or entry.get("address_hash") if isinstance(entry, dict) else entry

    return list(dict.fromkeys(read_address(text) for value in values for text in texts(value) if text))
