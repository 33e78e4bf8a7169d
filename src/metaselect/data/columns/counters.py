"""Detect columns that only number the rows, which leak the class if the file was once sorted."""

import numpy as np
import pyarrow as pa

from metaselect.data.cells import dates, unix_time
from metaselect.data.cells.names import matches

FILLED_SHARE = 0.9  # Of the rows, at least this share has a number of its own.
SUCCESSOR_SHARE = 0.2  # So a counter is still found when three rows in four have been deleted.
# Measurements repeat a value at least once for every two that have a successor. By chance they
# would reach this many successors without a repeat in one column of 25,000 at most.
MIN_SUCCESSORS = 25
SUCCESSORS_PER_REPEAT = 20
RECENT = 1.1e9, 2e9  # The years 2005 to 2033, in Unix seconds. Numbers like 2024000001 are later.


def is_counter(column: np.ndarray) -> bool:
    """Return whether the column holds whole numbers that follow each other and hardly repeat.

    A value's successor is the value one step higher, where the step is the largest that divides all
    the differences. Only the set of values matters, and never the order of the rows.
    """
    known = column[~np.isnan(column)]
    values = np.unique(known)
    if len(values) < FILLED_SHARE * len(column) or (values % 1).any() or abs(values).max() > 2**62:
        return False
    gaps = np.diff(values.astype(np.int64))
    successors = np.count_nonzero(gaps == np.gcd.reduce(gaps))
    needed = max(
        SUCCESSOR_SHARE * len(values),
        min(MIN_SUCCESSORS, 0.75 * len(values)),
        SUCCESSORS_PER_REPEAT * (len(known) - len(values)),
    )
    return bool(successors >= needed) and not _are_times(values)


def _are_times(values: np.ndarray) -> bool:
    """Return whether sorted whole numbers could be years, dates such as 20240131, or Unix times."""
    if matches(pa.array(values.astype(np.int64)).cast(pa.string()), dates.DIGITS_ONLY).all():
        return True
    if not (unit := unix_time.unit_of(values)):
        return False
    seconds = values / unix_time.PER_SECOND[unit]
    # Numbering often starts at a round number such as 1,000,000,001, which was in 2001.
    is_recent = RECENT[0] < seconds[0] and seconds[-1] < RECENT[1]
    return bool(is_recent or np.median(np.diff(seconds)) >= 60)
