"""Parse times that are written as a count of seconds, or of smaller units, since 1970."""

import numpy as np

# In a unit that fits, a time is from 1973 to 2286. The units' ranges do not overlap.
EARLIEST, LATEST = 1e8, 1e10  # Seconds.
PER_SECOND = {"seconds": 1.0, "milliseconds": 1e3, "microseconds": 1e6, "nanoseconds": 1e9}


def unit_of(numbers: np.ndarray) -> str | None:
    """Return the unit that fits most of the numbers, if one does. NaN is not counted."""
    known = np.count_nonzero(~np.isnan(numbers))
    return next((unit for unit in PER_SECOND if 2 * _fits(numbers, unit).sum() > known), None)


def in_days(numbers: np.ndarray, unit: str) -> np.ndarray:
    """Return the days since 1970, or NaN for a number that is too large for this unit."""
    fits = np.abs(numbers) < 30 * LATEST * PER_SECOND[unit]  # The year 9999 may stand for never.
    return np.where(fits, numbers / (86_400 * PER_SECOND[unit]), np.nan)


def in_days_by_size(numbers: np.ndarray) -> np.ndarray:
    """Return the days since 1970 with each number in the unit that fits it, or NaN if none does."""
    return np.select(
        [_fits(numbers, unit) for unit in PER_SECOND],
        [in_days(numbers, unit) for unit in PER_SECOND],
        np.nan,
    )


def _fits(numbers: np.ndarray, unit: str) -> np.ndarray:
    seconds = np.abs(numbers) / PER_SECOND[unit]
    return (seconds >= EARLIEST) & (seconds < LATEST)
