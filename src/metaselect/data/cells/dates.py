"""Parse dates and times into days since 1970."""

import datetime
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from metaselect.data.cells.names import matches
from metaselect.data.cells.zones import cells_on_clock
from metaselect.errors import InputError

_TIME = r"([T ,]+\d\d?[:.]\d\d.*)?$"
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY = r"\d\d?(st|nd|rd|th)?"
_YEAR_FIRST = rf"^\d{{4}}[-/.]\d\d?[-/.]\d\d?{_TIME}"
_YEAR_LAST = rf"^(\d\d?)[-/.](\d\d?)[-/.](\d{{4}}|\d\d){_TIME}"
_IN_WORDS = (
    rf"(?i)^(\w+,? )?({_DAY}[-./ ]*{_MONTH}[-./, ]*|{_MONTH}\.? {_DAY}[., ]+)(\d\d)?\d\d{_TIME}"
)
_CTIME = rf"(?i)^\w{{3}} {_MONTH} +\d\d? [\d:]{{8}}( \S+)? \d{{4}}$"
_VERSION = r"^(\d\.\d\d?|\d\d\.\d)\.\d\d$"
_COMPACT = r"^(19|20)\d{6}(T\d+Z?)?$"
# A year, which may be followed by a month, a day and a time, with nothing between them.
DIGITS_ONLY = r"^(1[89]\d\d|20[0-4]\d)((0[1-9]|1[0-2])((0[1-9]|[12]\d|3[01])([0-5]\d){0,3})?)?$"

EMPTY_YEARS = 20  # A stretch this long without a two-digit year marks where a column's years end.
YEARS_AHEAD = 15


class AmbiguousDateError(InputError):
    """A cell's day and month could be either way round. The argument is the cell's position."""


def to_days(moments: pd.Index | pd.Series | np.ndarray) -> np.ndarray:
    """Return the days from 1970 to each timestamp. One without a time zone counts as UTC."""
    if not isinstance(moments, np.ndarray):
        moments = pd.DatetimeIndex(moments).to_numpy("datetime64[us]")
    return (moments.astype("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "D")


def without_lookalikes(cells: pa.Array) -> pa.Array:
    """Blank the cells, such as 1.2.10, that are dates only in a column known to hold dates."""
    return pc.if_else(matches(cells, f"{_VERSION}|{_COMPACT}"), None, cells)


def is_day_first(cells: pa.Array, date_format: str | None = None) -> bool | None:
    """Return whether dates that end in the year start with the day, or None if it cannot matter."""
    if date_format:
        order = re.match(r"%([dm])\W%[dm]\W%[yY]", date_format)
        return order[1] == "d" if order else None
    rows = np.flatnonzero(matches(cells, _YEAR_LAST))
    if not len(rows):
        return None
    dates = cells.take(rows)
    first, second = _number(dates, 1), _number(dates, 2)
    if first.max() > 12 or second.max() > 12:
        return bool(np.sum(first > 12) >= np.sum(second > 12))
    if matches(dates, r"^\d+\.").all():
        return True
    if (first != second).any():
        raise AmbiguousDateError(rows[np.argmax(first != second)])
    return None


def parse_dates(
    cells: pa.Array,
    day_first: bool | None,
    date_format: str | None = None,
    first_year: int | None = None,
    zone: str | None = None,
) -> np.ndarray:
    """Return the days since 1970 of each cell, or NaN where it is not a date.

    Two-digit years fall in the century from `first_year`, by default the likeliest for these cells.
    Times with an offset are read on the clock of `zone`, or else as pandas turns them to UTC.
    """
    moments = np.full(len(cells), np.datetime64("NaT", "us"))
    short = has_short_year(cells)
    if date_format:
        try:
            moments = parse_moments(cells, date_format)
        except (ValueError, re.error) as error:
            raise InputError(f"date_format {date_format!r} is not valid: {error}.") from None
        short = np.where(np.isnat(moments), short, "%y" in date_format)
    cells = _with_year_first(cells, day_first)
    if zone:  # pandas would take GMT+2 to be two hours behind UTC, as POSIX does.
        cells = pc.replace_substring_regex(cells, r"(?:GMT|UTC)([+-]\d)", r"\1")
    # Only what looks like a date is tried, since pandas would also take "May" or "3-4" for one.
    likely = matches(cells, f"{_YEAR_FIRST}|{_COMPACT}") | matches(cells, f"{_IN_WORDS}|{_CTIME}")
    for layout in ("ISO8601", "mixed"):
        if (left := likely & np.isnat(moments)).any():
            moments[left] = parse_moments(cells.filter(left), layout)
    if (short := short & ~np.isnat(moments)).any():
        moments[short] = in_century(moments[short], first_year)
    return to_days(cells_on_clock(moments, cells, zone) if zone else moments)


def has_short_year(cells: pa.Array) -> np.ndarray:
    """Return a mask of the cells that are dates with a two-digit year."""
    dated = matches(cells, _YEAR_LAST) | matches(cells, _IN_WORDS)
    return dated & ~matches(cells, r"^[^:]*\d{4}") if dated.any() else dated


def year_of(day: float) -> int:
    return int(np.datetime64(int(day // 1), "D").astype("datetime64[Y]").astype(int)) + 1970


def century_around(low: float, high: float) -> int:
    """Return the first year of the century that is centred on a range of days."""
    first, last = year_of(low), year_of(high)
    return max((first + last - 98) // 2, min(first, 1900))


def _with_year_first(cells: pa.Array, day_first: bool | None) -> pa.Array:
    turned = matches(cells, _YEAR_LAST)
    if not turned.any():
        return cells
    if day_first is None:
        dates = cells.filter(turned)
        turned[turned] = _number(dates, 1) == _number(dates, 2)
    dates = pc.replace_substring_regex(
        cells, _YEAR_LAST, r"\3-\2-\1\4" if day_first else r"\3-\1-\2\4"
    )
    return pc.if_else(turned, pc.replace_substring_regex(dates, r"^(\d\d)-", r"20\1-"), cells)


def in_century(moments: np.ndarray, first_year: int | None) -> np.ndarray:
    """Move timestamps into the century that starts at `first_year`, or into the likeliest one."""
    months = moments.astype("datetime64[M]")
    years = months.astype(np.int64) // 12 + 1970
    first_year = first_year or _likeliest_century(np.unique(years % 100))
    shift = first_year + (years - first_year) % 100 - years
    return months + 12 * shift + (moments - months)


def _likeliest_century(years: np.ndarray) -> int:
    """Return the start of a century that keeps two-digit years together and not far ahead."""
    now = datetime.date.today().year
    gaps = np.diff(years, append=years[0] + 100)
    if gaps.max() < EMPTY_YEARS:
        return now - 99
    span = 100 - gaps.max()
    latest_end = now + min(YEARS_AHEAD, span + 5)
    return int(latest_end - (latest_end - years[gaps.argmax()]) % 100 - span)


def _number(dates: pa.Array, part: int) -> np.ndarray:
    return pc.replace_substring_regex(dates, _YEAR_LAST, rf"\{part}").cast(pa.int64()).to_numpy()


def parse_moments(cells: pa.Array, layout: str) -> np.ndarray:
    """Return the UTC timestamp of each cell that has this `strptime` format, or else NaT."""
    moments = pd.to_datetime(cells.to_pandas(), format=layout, errors="coerce", utc=True)
    return moments.to_numpy("datetime64[us]", copy=True)
