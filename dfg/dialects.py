"""Rewrites what the grammar does not know into what it does, keeping every byte's offset."""

import re

from dfg.text import STRING

_TRON_UNIT = re.compile(rb"%s|(?<=[\d)])(\s+)(?:trx|sun)\b" % STRING)
# Before 0.4 a modifier's `_` took no semicolon, and `_ last = 0;` would parse as a declaration.
_BARE_PLACEHOLDER = re.compile(rb"%s|((?:[{;})]|\belse\b)\s*_)\s(?=\s*[}A-Za-z_])" % STRING)
_TIGHT_PLACEHOLDER = re.compile(rb"%s|(?<=[{;})\s])(\s_)(?=})" % STRING)
_MAY_HOLD_PLACEHOLDER = re.compile(rb"_(?<![\w$]_)[\s}]")
_UNARY_PLUS = re.compile(rb"%s|([=(,]\s*)\+(?!\+)" % STRING)
_MAY_HOLD_UNARY_PLUS = re.compile(rb"[=(,]\s*\+(?!\+)")


def standardise(code: bytes) -> bytes:
    """Make Tron's units, the old `_` and the old unary `+` parse. `code` has its comments blanked."""
    if _MAY_HOLD_UNARY_PLUS.search(code):
        code = _UNARY_PLUS.sub(lambda m: m[1] + b" " if m[1] else m[0], code)
    if b"trx" in code or b"sun" in code:
        code = _TRON_UNIT.sub(lambda m: m[1] + b"wei" if m[1] else m[0], code)
    if _MAY_HOLD_PLACEHOLDER.search(code):
        code = _BARE_PLACEHOLDER.sub(lambda m: m[1] + b";" if m[1] else m[0], code)
        code = _TIGHT_PLACEHOLDER.sub(lambda m: b"_;" if m[1] else m[0], code)
    return code
