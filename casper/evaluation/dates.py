"""Reads a column of dates or block numbers, for a split by time."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from casper.errors import InputError
from casper.sources import Source
from casper.sources.labels import cell


def read_moments(sources: Sequence[Source], column: str) -> np.ndarray:
    """Numbers in the order of time, and NaN for an empty cell."""
    texts = pd.Series([cell(source, column) for source in sources], dtype=object).str.upper()
    given = texts.notna()
    if not given.any():
        raise InputError(
            f"no row has a `{column}`; name a column of dates or block numbers with --date-column"
        )
    if (numbers := pd.to_numeric(texts, errors="coerce"))[given].notna().all():
        return numbers.to_numpy(float)
    readings = [
        pd.to_datetime(texts, errors="coerce", utc=True, format="mixed", dayfirst=first)
        for first in (False, True)
    ]
    if (unread := texts[given & readings[0].isna()]).size:
        raise InputError(
            f"{unread.iloc[0]!r} in `{column}` is no date or block number; write dates as 2018-03-31"
        )
    # In 03/04/2018, the order of day and month is told only by other dates that have a day past 12.
    parts = texts.str.extract(r"^(\d\d?)\D(\d\d?)\D").astype(float)
    day_first, month_first = (parts > 12).any()
    if day_first == month_first and (parts[0] != parts[1])[parts[0].notna()].any():
        raise InputError(
            f"`{column}` does not show whether the day or the month is first; write dates as 2018-03-31"
        )
    dates = readings[0].mask(parts[0].notna() & day_first, readings[1])
    return (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy(float)
