"""Parse durations and times of day into days."""

from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaselect.data.cells.names import matches

ClockUnit = Literal["hours", "minutes"]  # What the 12 in 12:34 counts.

DAY = 86_400
_AMOUNT = r"\d+(?:\.\d+)?"
_UNITS = {
    "w(?:ks?|eeks?)?": 7 * DAY,
    "d(?:ays?)?": DAY,
    "h(?:rs?|ours?)?": 3600,
    "m(?:ins?|inutes?)?": 60,
    "s(?:ecs?|econds?)?": 1,
    "(?:ms|milliseconds?)": 0.001,
}
_PARTS = "".join(rf"(?:(?P<u{j}>{_AMOUNT}) ?{unit},? ?(?:and )?)?" for j, unit in enumerate(_UNITS))
_CLOCK = r"(?P<a>\d+):(?P<b>[0-5]\d)(?::(?P<c>[0-5]\d))?(?P<part>\.\d+)?(?: ?(?P<half>[ap])m)?"
_DURATION = rf"^(?P<sign>-)?{_PARTS}(?:\+?{_CLOCK})?$"
_ISO = r"^(-?)p((?:[\d.]+[wd])*)(?:t([\d.hms]+))?$"
_DOTTED_DAYS = r"^(\d+)\.(\d\d:\d\d:\d\d)"  # As .NET writes them.
# Not 5m, 2d or 1:20, which may be metres, a code or a ratio.
_CLEAR = r"(?i)\d\d:\d\d|\d ?[ap]m$|\d ?(w[ke]|da|h[ro]|m[is]|se)|\d[a-z],? ?\d|^-?pt?\d.*[wdhms]$"


def is_clearly_duration(cells: pa.Array) -> np.ndarray:
    """Return a mask of the cells that could be nothing else, if they parse as durations."""
    return matches(cells, _CLEAR)


def clock_unit(cells: pa.Array) -> ClockUnit:
    """Return what the first part of a time such as 57:52 counts. Beside 1:02:03 it is minutes."""
    too_late = matches(cells, r"^(2[5-9]|[3-5]\d):\d\d(\.\d+)?$").any()
    return "minutes" if too_late and matches(cells, r"^\d+:\d\d:\d\d").any() else "hours"


def parse_durations(cells: pa.Array, unit: ClockUnit = "hours") -> np.ndarray:
    """Return each duration in days, or NaN. The notations of pandas, SQL and ISO 8601 are read.

    So are informal ones, such as 1h 30m.
    """
    texts = pc.replace_substring_regex(pc.utf8_lower(cells), _ISO, r"\1\2\3")
    texts = pc.replace_substring_regex(texts, _DOTTED_DAYS, r"\1d\2")
    parts = pc.extract_regex(texts, _DURATION)

    def text(name: str) -> np.ndarray:
        return pc.struct_field(parts, name).fill_null("").to_numpy(zero_copy_only=False)

    def number(name: str) -> np.ndarray:
        return np.where((found := text(name)) == "", "0", found).astype(float)

    half = text("half")
    first = np.where(half == "", number("a"), number("a") % 12 + 12 * (half == "p"))
    clock = 3600 * first + 60 * number("b") + number("c")
    in_minutes = (text("c") == "") & (half == "") & ((unit == "minutes") | (text("part") != ""))
    clock = np.where(in_minutes, clock / 60, clock) + number("part")
    counted = sum(number(f"u{j}") * seconds for j, seconds in enumerate(_UNITS.values()))
    # In "-1 days +23:00:00" the sign belongs to the days alone.
    negative = np.where(counted > 0, clock - counted, -clock)
    seconds = np.where(text("sign") == "-", negative, counted + clock)
    read = parts.is_valid().to_numpy(zero_copy_only=False) & matches(texts, r"\d")
    return np.where(read, seconds / DAY, np.nan)
