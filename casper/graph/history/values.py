"""Reads one cell.

Each function takes stripped text, and raises ValueError with the reason it cannot. Where there is more to
advise than to correct the cell, that follows a semicolon.
"""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from decimal import Context, Decimal
from functools import partial

_NUMBER = re.compile(r"\+?([0-9]{1,80}\.?[0-9]{0,80}|\.[0-9]{1,80})(e[+-]?[0-9]{1,2})?", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([, '\u00a0\u202f][0-9]{3})+(\.[0-9]*)?")
_THOUSANDS_POINTS = re.compile(r"[1-9][0-9]{0,2}(\.[0-9]{3}){1,26}")
_ONE_COMMA = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")
_HEX = re.compile(r"0x[0-9a-f]{1,64}", re.IGNORECASE)
_TRACE = re.compile(r"#[0-9]{1,9}|[0-9]{1,9}([_,] ?[0-9]{1,9})*")
_SELECTOR = re.compile(r"0x[0-9a-f]{8}")
_SWAP_MARKS = str.maketrans(",.", ".,")
_EXACT = Context(prec=200)
_LAST_SECOND = 10**11  # in the year 5138; above it, a time can only be in milliseconds

_TYPES = {word: word for word in ("call", "create", "suicide", "delegatecall", "callcode", "staticcall")}
_TYPES |= {"selfdestruct": "suicide"} | dict.fromkeys(("reward", "genesis", "daofork"), "reward")
_TRUE = {"1": True, "1.0": True, "true": True, "0": False, "0.0": False, "false": False}
_STATUS_FAILED = {"ok": False, "success": False, "error": True, "fail": True, "failed": True}


def as_text(cell: object) -> str:
    if isinstance(cell, bytes):
        return f"0x{cell.hex()}"
    return "" if cell is None else str(cell).strip()


def whole_number(text: str) -> int:
    if text.isascii() and text.isdigit() and len(text) < 80:
        return int(text)
    if _HEX.fullmatch(text):
        return int(text, 16)
    if _THOUSANDS_POINTS.fullmatch(text):
        if text.count(".") == 1:
            raise ValueError(f"the point in {text!r} may mark decimals or thousands; save it as plain digits")
        return int(text.replace(".", ""))
    number = _decimal(text)
    if number and int(number.as_tuple().exponent) > 0:
        raise ValueError(
            f"{text!r} is in exponent form, so a spreadsheet may have rounded it; "
            "use the original export, or import the column as text"
        )
    if number != int(number):
        raise ValueError(f"{text!r} is not a whole number")
    return int(number)


def position(text: str) -> int:
    """A block number or an index."""
    number = whole_number(text)
    if number >= 2**53:
        raise ValueError(f"{text!r} is too large")
    return number


def wei(text: str) -> str:
    return str(whole_number(text))


def coin_reader(column: Iterable[str]) -> Callable[[str], str]:
    """Reads decimal coins as wei. The column as a whole shows whether a comma is its decimal mark."""
    texts = list(column)
    if any("," in text and not _GROUPED.fullmatch(text) for text in texts):
        return partial(_coins, mark=",")
    return partial(_coins, mark="." if any("." in text for text in texts) else None)


def _coins(text: str, mark: str | None) -> str:
    if mark is None and _ONE_COMMA.fullmatch(text):
        raise ValueError(f"the comma in {text!r} may mark decimals or thousands; save it with decimal points")
    try:
        amount = _decimal(text.translate(_SWAP_MARKS) if mark == "," else text).scaleb(18, _EXACT)
    except ValueError:
        raise ValueError(f"{text[:80]!r} is not an amount with the decimal mark {mark or '.'!r}") from None
    if amount != int(amount):
        raise ValueError(f"{text!r} has more than 18 decimals")
    return str(int(amount))


def _decimal(text: str) -> Decimal:
    plain = re.sub(r"[^0-9.]", "", text) if _GROUPED.fullmatch(text) else text
    if not _NUMBER.fullmatch(plain):
        raise ValueError(f"{text[:80]!r} is not a number from 0 up")
    return Decimal(plain)


def timestamp(text: str) -> int:
    """Unix seconds, from Unix seconds, milliseconds or an ISO date. A time with no zone is UTC."""
    if any(form.fullmatch(text) for form in (_NUMBER, _GROUPED, _THOUSANDS_POINTS, _HEX)):
        seconds = whole_number(text)
        seconds = seconds // 1000 if seconds >= _LAST_SECOND else seconds
    else:
        try:
            moment = datetime.fromisoformat(text.removesuffix("UTC").strip())
            seconds = int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
        except ValueError:
            seconds = -1
    if not 0 <= seconds < _LAST_SECOND:
        raise ValueError(f"{text[:80]!r} is neither Unix seconds nor a date like 2024-01-31 18:00:00")
    return seconds


def transaction_hash(text: str) -> str:
    if not _HEX.fullmatch(text):
        raise ValueError(f"{text[:80]!r} is not a transaction hash")
    return text.lower()


def trace(text: str) -> str | None:
    """A position in the call tree, as `0_1`. The top-level call has none."""
    steps = text.strip("[]").removesuffix(".0")
    if steps and not _TRACE.fullmatch(steps):
        raise ValueError(f"{text[:80]!r} is not a position in a call tree, like 0_1")
    return re.sub(r", ?|_ ", "_", steps) or None


def call_number(text: str) -> str:
    """Blockscout's running number of a call, as `#3`. It gives the order, and not the nesting."""
    return f"#{position(text)}"


def call_type(text: str) -> str | None:
    word = re.sub(r"[^a-z]", "", text.lower())  # delegate_call, create2, self-destruct
    if word not in _TYPES and word not in ("", "none"):
        raise ValueError(f"{text[:80]!r} is not one of {', '.join(_TYPES)}")
    return _TYPES.get(word)


def kind(text: str) -> str:
    if text.lower() not in ("external", "internal"):
        raise ValueError(f"{text[:80]!r} is neither external nor internal")
    return text.lower()


def selector(text: str) -> str | None:
    start = text[:10].lower()
    return start if _SELECTOR.fullmatch(start) else None


def error_flag(text: str) -> bool | None:
    """Whether the call failed, from a column where 1 means that it did. Blank is unknown."""
    if text and text.lower() not in _TRUE:
        raise ValueError(f"{text[:80]!r} is not 0, 1, true or false")
    return _TRUE.get(text.lower())


def success_flag(text: str) -> bool | None:
    """Whether the call failed, from a column where 0 means that it did. Blank is unknown."""
    succeeded = error_flag(text)
    return None if succeeded is None else not succeeded


def status_word(text: str) -> bool:
    """Whether the call failed, from a web export's Status: blank, 0 or `ok`, or else `Error(0)` or 1."""
    word = re.sub(r"\(.*\)$", "", text.lower())
    failed = _STATUS_FAILED.get(word, _TRUE.get(word or "0"))
    if failed is None:
        raise ValueError(f"{text[:80]!r} says neither success nor failure")
    return failed
