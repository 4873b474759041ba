"""A source file as bytes: its limits, lines and tokens. Every offset in this package counts bytes."""

import re
from bisect import bisect_right
from codecs import BOM_UTF8
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

MAX_BYTES = 4_000_000

STRING = rb'"(?:[^"\\\r\n]++|\\\r\n|\\.)*+"' + rb"|'(?:[^'\\\r\n]++|\\\r\n|\\.)*+'"
# An unclosed quote takes the rest of its line, so that no line is searched more than once.
# Each branch starts with a plain character, which lets the search skip ahead.
_STRING_OR_COMMENT = re.compile(
    rb"//[^\r\n]*()|/\*(?:[^*]++|\*(?!/))*+\*/()|%s|\"[^\r\n]*|'[^\r\n]*|/\*.*" % STRING, re.DOTALL
)
_TOKEN = re.compile(
    rb"(?P<string>(?:hex|unicode)?(?:%s))" % STRING
    + rb"|(?P<word>[A-Za-z_$][\w$]*)"
    + rb"|(?P<number>0[xX][\da-fA-F_]+|(?:\d[\d_]*(?:\.\d[\d_]*)?|\.\d[\d_]*)(?:[eE]-?\d+)?)"
    + rb"|(?P<symbol>>>>=?|<<=?|>>=?|\*\*|\+\+|--|&&|\|\||=>|->|[-+*/%&|^<>=!:]=|[\x80-\xff]+|\S)",
    re.DOTALL,
)


class SourceError(ValueError):
    """The source cannot be analysed. The message says why."""


class Token(NamedTuple):
    kind: str  # string, word, number or symbol
    text: str
    start: int
    end: int


class SourceText:
    """One file.

    Attributes:
        data: The file's bytes.
        code: The same bytes at the same offsets, with comments turned into spaces.
    """

    def __init__(self, path: str, source: str) -> None:
        self.path = path
        self.data = encode(source)
        if len(self.data) > MAX_BYTES:
            raise SourceError(f"the source is over the limit of {MAX_BYTES:,} bytes")
        text = self.data.removeprefix(BOM_UTF8).rjust(len(self.data))
        self.code = _STRING_OR_COMMENT.sub(lambda m: b" " * len(m[0]) if m.lastindex else m[0], text)
        # solc allows zero bytes after the code.
        if (content := self.code.rstrip(b"\0 \t\r\n")).endswith(b"}"):
            self.code = content + self.code[len(content) :].replace(b"\0", b" ")
        if b"\0" in self.code:
            raise SourceError("the content is binary, not UTF-8 text")

    @cached_property
    def _line_starts(self) -> list[int]:
        lines = (self.data + b" ").splitlines(keepends=True)
        return list(accumulate(map(len, lines[:-1]), initial=0))

    def line(self, offset: int) -> int:
        """The line that holds a byte, counted from 1."""
        return bisect_right(self._line_starts, offset)

    def quote(self, start: int, end: int) -> str:
        return self.data[start:end].decode(errors="replace")

    def tokens(self, start: int, end: int) -> list[Token]:
        """The tokens of a span. Together they cover every byte that is not space or comment."""
        return [
            Token(match.lastgroup or "", match[0].decode(errors="replace"), *match.span())
            for match in _TOKEN.finditer(self.code, start, end)
        ]


def encode(source: str) -> bytes:
    try:
        return source.encode(errors="surrogateescape")
    except UnicodeEncodeError:  # half of a surrogate pair, which JSON allows
        return source.encode(errors="replace")


def decode(data: bytes) -> str:
    """Text that `encode` turns back into the same bytes, even where they are not UTF-8."""
    return data.decode(errors="surrogateescape")
