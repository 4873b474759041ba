"""Names what a text is, when it is not Solidity."""

import re

SOURCE_SUFFIXES = (".sol", ".vy")
VYPER = "the source is Vyper, not Solidity, and only Solidity is read; review it by hand"
BYTECODE = "the input is bytecode, not Solidity; scan the contract's source, or its address if it is verified"

_OPENING = re.compile(r"\ufeff?\s*(?:\{|\[\s*[]{])")
_SIGNS = {
    BYTECODE: r"\A\W{0,9}(?:0x)?[0-9a-fA-F]{20,}+[\w\s$]*+\W{0,9}\Z",
    VYPER: r"^# ?(?:@version|pragma version)\b|^@(?:external|public|deploy|payable)\s*$|^\w+: *public\(",
    "the input is a web page, not Solidity; scan the page's link, or the address on it": (
        r"\A\W{0,9}<(?i:!doctype html|html)"
    ),
}


def is_json(text: str) -> bool:
    """No Solidity starts with a bracket, so the content tells, whatever the file is called."""
    return bool(_OPENING.match(text))


def why_not_solidity(text: str) -> str | None:
    return next((cause for cause, sign in _SIGNS.items() if re.search(sign, text, re.MULTILINE)), None)
