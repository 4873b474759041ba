"""Which Solidity a file is written in, and how to rewrite what the grammar does not know of it."""

import re

from dfg.text import STRING

_NEWEST_SERIES = 8
_PRAGMA = re.compile(rb"pragma\s+solidity([^;]{1,200});")
_CONSTRAINT = re.compile(rb"([<>]?=?)\s*v?0\s*\.\s*(\d{1,2})(?:\s*\.\s*(\d+))?")
_TRON_UNIT = re.compile(rb"%s|(?<=[\d)])(\s+)(?:trx|sun)\b" % STRING)
# Before 0.4 a modifier's `_` took no semicolon, and `_ last = 0;` would parse as a declaration.
_BARE_PLACEHOLDER = re.compile(rb"%s|((?:[{;})]|\belse\b)\s*_)\s(?=\s*[}A-Za-z_])" % STRING)
_TIGHT_PLACEHOLDER = re.compile(rb"%s|(?<=[{;})\s])(\s_)(?=})" % STRING)
_MAY_HOLD_PLACEHOLDER = re.compile(rb"_(?<![\w$]_)[\s}]")
_UNARY_PLUS = re.compile(rb"%s|([=(,]\s*)\+(?!\+)" % STRING)
_MAY_HOLD_UNARY_PLUS = re.compile(rb"\+(?<!\+\+)\s*[=(,]")  # searched backwards, from the rare end


def newest_series(code: bytes) -> int | None:
    """The newest 0.x series that the pragmas admit (8 for 0.8), or None without one."""
    ceilings = []
    for pragma in _PRAGMA.findall(code):
        admitted = [
            int(series) - (operator == b"<" and not patch.strip(b"0"))
            for operator, series, patch in _CONSTRAINT.findall(pragma)
            if not operator.startswith(b">")
        ]
        ceilings.append(max(admitted, default=_NEWEST_SERIES))
    return min(*ceilings, _NEWEST_SERIES) if ceilings else None


def standardise(code: bytes) -> bytes:
    """Make Tron's units, the old `_` and the old unary `+` parse. Every byte keeps its offset."""
    if _MAY_HOLD_UNARY_PLUS.search(code[::-1]):
        code = _UNARY_PLUS.sub(lambda m: m[1] + b" " if m[1] else m[0], code)
    if b"trx" in code or b"sun" in code:
        code = _TRON_UNIT.sub(lambda m: m[1] + b"wei" if m[1] else m[0], code)
    if _MAY_HOLD_PLACEHOLDER.search(code):
        code = _BARE_PLACEHOLDER.sub(lambda m: m[1] + b";" if m[1] else m[0], code)
        code = _TIGHT_PLACEHOLDER.sub(lambda m: b"_;" if m[1] else m[0], code)
    return code
