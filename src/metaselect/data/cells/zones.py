"""Choose the time zone in which a column is read, so that its hours are the local ones.

A zone is a name such as Europe/Paris, an offset such as +05:30, or `OWN`.
"""

from datetime import timedelta, timezone

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

UTC = "UTC"
OWN = "own"  # Each time is read on the clock of its own offset.

_OFFSET = (
    r"(?i)(?:\d[:.]\d\d[\d:.,]*|\dT\d+)(?: ?[ap]m)? ?"
    r"(?:(?:UTC|GMT)?(?P<sign>[+-])(?P<hours>\d\d??):?(?P<minutes>\d\d)?|Z|UTC|GMT)(?: \d{4})?$"
)


def offsets_of(cells: pa.Array) -> np.ndarray:
    """Return the minutes by which each cell's clock is ahead of UTC, or NaN if it does not say."""
    sign, hours, minutes = pc.extract_regex(cells, _OFFSET).flatten()
    hours, minutes = (pc.utf8_lpad(part, 1, "0").cast(pa.float64()) for part in (hours, minutes))
    size = pc.add(pc.multiply(hours, 60), minutes)
    return pc.if_else(pc.equal(sign, "-"), pc.negate(size), size).to_numpy(zero_copy_only=False)


def zone_of(cells: pa.Array) -> str:
    """Return the one offset that the cells carry, `OWN` if they have several, or else UTC."""
    offsets = offsets_of(cells)
    offsets = np.unique(offsets[np.abs(offsets) < 24 * 60])
    if not offsets.any():
        return UTC
    hours, minutes = divmod(int(abs(offsets[0])), 60)
    return OWN if len(offsets) > 1 else f"{'-' if offsets[0] < 0 else '+'}{hours:02}:{minutes:02}"


def with_offsets(moments: np.ndarray, cells: pa.Array) -> pa.Array:
    """Return the cells' moments, given in UTC, as ISO 8601 text that has each cell's offset."""
    clocks = (timezone(timedelta(minutes=offset)) for offset in np.nan_to_num(offsets_of(cells)))
    times = zip(pd.DatetimeIndex(moments, tz=UTC), clocks, strict=True)
    return pa.array([str(time.tz_convert(clock)) for time, clock in times], pa.string())


def on_clock(moments: np.ndarray, zone: str) -> np.ndarray:
    """Return what the clocks of a zone, which is not `OWN`, show at these moments in UTC."""
    return pd.DatetimeIndex(moments, tz=UTC).tz_convert(zone).tz_localize(None).to_numpy()


def cells_on_clock(moments: np.ndarray, cells: pa.Array, zone: str) -> np.ndarray:
    """Return the cells' moments, given in UTC, in a zone. One without an offset is left alone."""
    if zone == UTC:
        return moments
    offsets = offsets_of(cells)
    if zone == OWN:
        return moments + np.nan_to_num(offsets).astype("timedelta64[m]")
    return np.where(np.isnan(offsets), moments, on_clock(moments, zone))
