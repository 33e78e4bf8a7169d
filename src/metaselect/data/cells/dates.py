"""Dates and times as days since 1970."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from metaselect.errors import InputError

_TIME = r"([T ,]+\d\d?:\d\d.*)?$"
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_YEAR_FIRST = rf"^\d{{4}}[-/.]\d\d?[-/.]\d\d?{_TIME}"
_YEAR_LAST = rf"^(\d\d?)[-/.](\d\d?)[-/.](\d{{4}}|\d\d){_TIME}"
_VERSION = r"^(\d\.\d\d?|\d\d\.\d)\.\d\d$"  # 1.2.10 is no date.
_IN_WORDS = rf"(?i)^(\w+, )?(\d\d?[-. ]+{_MONTH}|{_MONTH}\.? \d\d?)[-., ]+(\d{{4}}|\d\d){_TIME}"
_CLOCK = r"^(\d\d?:\d\d:\d\d(\.\d+)?|\d\d:\d\d)$"


class AmbiguousDateError(InputError):
    """Raised with the position of a cell whose day and month could be either way round."""


def to_days(moments: pd.Index | pd.Series) -> np.ndarray:
    """A moment without a time zone counts as UTC."""
    utc = pd.DatetimeIndex(pd.to_datetime(moments, utc=True)).tz_localize(None).as_unit("us")
    return (utc.to_numpy() - np.datetime64(0, "us")) / np.timedelta64(1, "D")


def parse_dates(cells: pa.Array, date_format: str | None = None) -> np.ndarray:
    """The day of each cell, or NaN where it is not a date."""
    days = np.full(len(cells), np.nan)
    if date_format:
        try:
            days = _parse(cells, date_format)
        except (ValueError, re.error) as error:
            raise InputError(f"date_format {date_format!r} is not valid: {error}.") from None
        cells = pc.if_else(_matches(cells, _YEAR_LAST), None, cells)
    cells = pc.replace_substring_regex(cells, _CLOCK, r"1970-01-01 \1")
    cells = _with_year_first(pc.if_else(_matches(cells, _VERSION), None, cells))
    # Only what looks like a date is tried, since pandas would also take "May" or "3-4" for one.
    likely = _matches(cells, _YEAR_FIRST) | _matches(cells, _IN_WORDS)
    for layout in ("ISO8601", "mixed"):
        if (left := likely & np.isnan(days)).any():
            days[left] = _parse(cells.filter(left), layout)
    return days


def _with_year_first(cells: pa.Array) -> pa.Array:
    rows = np.flatnonzero(_matches(cells, _YEAR_LAST))
    if not len(rows):
        return cells
    dates = cells.take(rows)
    first, second = (
        pc.cast(pc.replace_substring_regex(dates, _YEAR_LAST, part), pa.int64()).to_numpy()
        for part in (r"\1", r"\2")
    )
    if first.max() > 12 or _matches(dates, r"^\d+\.").all():
        order = r"\3-\2-\1\4"
    elif second.max() > 12 or (first == second).all():
        order = r"\3-\1-\2\4"
    else:
        raise AmbiguousDateError(rows[np.argmax(first != second)])
    turned = pc.replace_substring_regex(cells, _YEAR_LAST, order)
    for pattern, century in ((r"^([0-5]\d|6[0-8])-", r"20\1-"), (r"^(\d\d)-", r"19\1-")):
        turned = pc.replace_substring_regex(turned, pattern, century)
    return pc.if_else(_matches(cells, _YEAR_LAST), turned, cells)


def _parse(cells: pa.Array, layout: str) -> np.ndarray:
    return to_days(pd.to_datetime(cells.to_pandas(), format=layout, errors="coerce", utc=True))


def _matches(cells: pa.Array, pattern: str) -> np.ndarray:
    found = pc.match_substring_regex(cells, pattern).fill_null(False)
    return found.to_numpy(zero_copy_only=False)
