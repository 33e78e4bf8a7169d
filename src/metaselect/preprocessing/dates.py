"""What a calendar says of dates: their parts, and the time between them."""

from itertools import combinations

import numpy as np
import pandas as pd

MAX_COMPARED = 6  # Columns of dates whose differences are taken.
MAX_DAYS = 3e6  # Past the year 9999.


def to_datetimes(days: np.ndarray) -> np.ndarray:
    """Return days since 1970 as datetimes, to the millisecond. NaN becomes NaT."""
    return (days.clip(-MAX_DAYS, MAX_DAYS) * 86_400_000).round().astype("datetime64[ms]")


def to_days(datetimes: pd.Series) -> pd.Series:
    """Return datetimes as days since 1970, by the clock of their own time zone."""
    return (datetimes.dt.tz_localize(None) - np.datetime64(0, "s")) / np.timedelta64(1, "D")


def date_parts(days: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the numeric parts and differences of dates, and their weekdays from 0 to 6.

    Dates are days since 1970. Their numeric parts are the hour, the day of the month and the month.
    """
    whole = np.floor(days)
    dates = np.nan_to_num(whole).clip(-MAX_DAYS, MAX_DAYS).astype("datetime64[D]")
    months = dates.astype("datetime64[M]")
    gaps = days * 0
    parts = [24 * (days - whole), (dates - months).astype(float) + gaps]
    parts.append(months.astype(np.int64) % 12 + gaps)
    pairs = combinations(range(min(days.shape[1], MAX_COMPARED)), 2)
    parts += [days[:, [first]] - days[:, [second]] for first, second in pairs]
    return np.hstack(parts), (whole + 3) % 7
