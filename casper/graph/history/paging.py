"""Pages through one of an explorer's listings, within its limits, and in whole blocks."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from casper.graph.history import values
from casper.sources.explorer import Explorer
from casper.sources.replies import ExplorerError, PastWindow, RangeTooWide

PAGE_ROWS = 1000
WINDOW_ROWS = 10_000
LAST_BLOCK = 999_999_999
_MOST_TIMEOUTS = 60
_UNORDERED = "the explorer ignored the block range or the order, so it cannot be paged"

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Stretch:
    """Every row of some consecutive blocks. If `crowded`, it is one block, and only the rows within reach."""

    rows: Rows
    first_block: int
    last_block: int
    crowded: bool = False


def read_stretches(explorer: Explorer, action: str, address: str, start: int) -> Iterator[Stretch]:
    """The listing from block `start` on. Only an empty page ends it, as a key may get short pages."""
    listing = _Listing(explorer, action, address)
    span, size, timeouts = LAST_BLOCK, PAGE_ROWS, 0
    while start <= LAST_BLOCK:
        end = min(start + span, LAST_BLOCK)
        try:
            rows = listing.page(start, end, 1, size)
        except PastWindow:  # a server whose window is smaller than our page
            size //= 2
            if not size:
                raise
            continue
        except RangeTooWide:
            timeouts += 1
            if end == start or timeouts > _MOST_TIMEOUTS:
                raise
            span = (end - start) // 2
            continue
        if not rows:
            start, span = end + 1, 2 * span + 1
            continue
        timeouts = 0
        last = _block(rows[-1])
        if _block(rows[0]) < last:  # the page may end inside its last block, so that one is read again
            whole = [row for row in rows if _block(row) < last]
            yield Stretch(whole, start, _block(whole[-1]))
            start = last
        else:
            yield listing.whole_block(rows, start)
            start = last + 1


@dataclass(frozen=True)
class _Listing:
    explorer: Explorer
    action: str
    address: str

    def page(self, start: int, end: int, number: int, size: int) -> Rows:
        query = {"startblock": start, "endblock": end, "page": number, "offset": size}
        rows = self.explorer.call("account", self.action, address=self.address, sort="asc", **query)
        blocks = [start, *map(_block, rows), end]
        if blocks != sorted(blocks):
            raise ExplorerError(_UNORDERED)
        return rows

    def whole_block(self, first_page: Rows, start: int) -> Stretch:
        """Finish the one block that `first_page` lies in. Its length is the page size that the key gets."""
        block, size = _block(first_page[0]), len(first_page)
        if block > start and self.page(start, block - 1, 1, size):  # one block alone does not show the order
            raise ExplorerError(_UNORDERED)
        rows = list(first_page)
        for number in range(2, WINDOW_ROWS // size + 1):
            try:
                page = self.page(block, block, number, size)
            except PastWindow:
                break
            if page == first_page:  # the server does not turn pages
                break
            rows += page
            if len(page) < size:
                return Stretch(rows, start, block)
        return Stretch(rows, start, block, crowded=True)


def _block(row: dict[str, Any]) -> int:
    try:
        return values.position(values.as_text(row.get("blockNumber")))
    except ValueError as error:
        raise ExplorerError(f"the explorer gave a row with a bad blockNumber: {error}") from None
