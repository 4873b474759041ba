"""The `{status, message, result}` envelope of Etherscan and Blockscout, whose errors arrive as HTTP 200."""

import re
from typing import Any

from casper.errors import InputError


class ExplorerError(InputError):
    """An explorer did not give what was asked for."""


class Busy(ExplorerError):
    """The same request may succeed later."""


class Denied(ExplorerError):
    """The key or the chain is refused, so no other request will succeed either."""


class RangeTooWide(ExplorerError):
    """The query timed out, and may succeed over fewer blocks."""


class PastWindow(ExplorerError):
    """The page lies beyond the rows that one query can reach."""


_EMPTY = re.compile(r"no (internal )?(transactions?|records|data) found")
_ERRORS: dict[str, type[ExplorerError]] = {
    "rate limit|too many requests|too busy": Busy,
    "query timeout": RangeTooWide,
    "result window is too large": PastWindow,
    "api ?key|chain_?id|not supported for this chain": Denied,
}


def is_reply(value: Any) -> bool:
    return isinstance(value, dict) and {"status", "message"} <= value.keys()


def unwrap(reply: Any) -> list[dict[str, Any]]:
    """The rows of a reply.

    Raises:
        ExplorerError: Or the subclass that says what to do next, if the reply holds an error.
    """
    if not is_reply(reply):
        raise ExplorerError("the reply has no `status` and `message`, so it is not from an explorer's API")
    status, result = str(reply["status"]), reply.get("result")
    if status == "1" and isinstance(result, list) and all(isinstance(row, dict) for row in result):
        return result
    words = f"{reply['message']}: {result}" if isinstance(result, str) else str(reply["message"])
    for pattern, error in _ERRORS.items():
        if re.search(pattern, words.lower()):
            advice = "; check the API key, and that its plan covers the chain" if error is Denied else ""
            raise error(f"the explorer said: {words[:300]}{advice}")
    if status == "0" and (result == [] or _EMPTY.search(words.lower())):
        return []
    raise ExplorerError(f"the explorer gave no rows, and said: {words[:300]}")
