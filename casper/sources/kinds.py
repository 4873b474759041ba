"""Tells what kind of input a file is, from its name and its first bytes."""

import io
import re
from pathlib import PurePath

from casper.errors import InputError
from casper.sources.csv_files import find_header
from casper.sources.languages import is_json
from casper.sources.lists import is_address_list
from casper.sources.tables import is_header

START_BYTES = 65_536
ONE_SOURCE, ARCHIVE, ADDRESS_LIST = "one source", "archive", "address list"

_BY_SUFFIX = {".sol": ONE_SOURCE, ".vy": ONE_SOURCE, ".zip": ARCHIVE, ".parquet": "parquet"}
_BY_SUFFIX |= {".jsonl": "jsonl", ".ndjson": "jsonl"}
_BY_MAGIC = {b"PK\x03\x04": ARCHIVE, b"PK\x05\x06": ARCHIVE, b"PAR1": "parquet"}
_PACKED = (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!", b"\x28\xb5\x2f\xfd")
_COLUMN = r'"\s*(?:source|address)\s*"\s*:'
# An object with a column of contracts among its plain cells.
_ROW = re.compile(r'\s*\{(?:[^"{}]|"(?:[^"\\]|\\.)*+")*?' + _COLUMN, re.IGNORECASE)
_TWO_OBJECT_LINES = re.compile(r"\s*\{.*\}\s*\n\{")
_DOWNLOAD_KEY = re.compile(r'"(?:SourceCode|source_code|sources|match|contractName|replies|abi|result)"\s*:')
# The only download that is a list is the `result` of a reply.
_RESULT_KEY = re.compile(r'"SourceCode"\s*:')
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
        return _kind_of_json(text)
    is_csv = suffix in (".csv", ".tsv")
    lines = io.StringIO(text, newline="").readlines()
    header = find_header(lines, is_header)
    if header.line and (is_csv or not any(map(_CODE.match, lines[: header.line]))):
        return "csv"
    if is_address_list(text, with_remarks=not is_csv):
        return ADDRESS_LIST
    return "csv" if is_csv else ONE_SOURCE


def _kind_of_json(start: str) -> str:
    if start.lstrip().startswith("["):
        has_column = re.search(_COLUMN, start, re.IGNORECASE)
        return "json" if has_column and not _RESULT_KEY.search(start) else ONE_SOURCE
    is_table = _TWO_OBJECT_LINES.match(start) or (not _DOWNLOAD_KEY.search(start) and _ROW.match(start))
    return "jsonl" if is_table else ONE_SOURCE
