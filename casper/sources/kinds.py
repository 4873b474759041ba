"""Tells what kind of input a file is, from its name and its first bytes."""

import io
import re
from pathlib import PurePath

from casper.errors import InputError
from casper.sources.headers import find_header
from casper.sources.languages import is_json
from casper.sources.lists import is_address_list
from casper.sources.tables import is_header

START_BYTES = 65_536
ONE_SOURCE, ARCHIVE, ADDRESS_LIST = "one source", "archive", "address list"

_BY_SUFFIX = {".sol": ONE_SOURCE, ".vy": ONE_SOURCE, ".zip": ARCHIVE, ".parquet": "parquet"}
_BY_SUFFIX |= {".jsonl": "jsonl", ".ndjson": "jsonl"}
_BY_MAGIC = {b"PK\x03\x04": ARCHIVE, b"PK\x05\x06": ARCHIVE, b"PAR1": "parquet"}
_PACKED = (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!", b"\x28\xb5\x2f\xfd")
# An object with a column of contracts among its plain cells.
_ROW = re.compile(
    r'\s*(\[)?\s*\{(?:[^"{}]|"(?:[^"\\]|\\.)*+")*?"\s*(?:source|address)\s*"\s*:', re.IGNORECASE
)
_TWO_OBJECT_LINES = re.compile(r"\s*\{.*\}\s*\n\{")
_DOWNLOAD_KEY = re.compile(r'"(?:SourceCode|source_code|sources|match|contractName|replies|abi|result)"\s*:')
_CODE = re.compile(r"^\s*(?:/[/*]|(?:pragma|import|contract|library|interface|abstract)\s.*[;{])")


def kind_of(name: str, start: bytes) -> str:
    """One of the kinds above, or a key of `tables.READERS`."""
    suffix = PurePath(name).suffix.lower()
    if kind := _BY_MAGIC.get(start[:4]) or _BY_SUFFIX.get(suffix):
        return kind
    if start.startswith(_PACKED) or start[257:262] == b"ustar":
        raise InputError(f"{name} is packed, and only zip archives are opened; unpack it first")
    text = start.decode("utf-8-sig", "replace")
    if is_json(text):
        if _TWO_OBJECT_LINES.match(text):
            return "jsonl"
        row = None if _DOWNLOAD_KEY.search(text) else _ROW.match(text)
        return ONE_SOURCE if not row else "json" if row[1] else "jsonl"
    is_csv = suffix in (".csv", ".tsv")
    lines = io.StringIO(text, newline="").readlines()
    header = find_header(lines, is_header)
    if header.line and (is_csv or not any(map(_CODE.match, lines[: header.line]))):
        return "csv"
    if is_address_list(text, with_remarks=not is_csv):
        return ADDRESS_LIST
    return "csv" if is_csv else ONE_SOURCE
