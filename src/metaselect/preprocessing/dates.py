"""What a calendar says of dates: their parts, and the time between them."""

from itertools import combinations

import numpy as np

MAX_COMPARED = 6  # Columns of dates whose differences are taken.
MAX_DAYS = 3e6  # Past the year 9999.


def date_parts(days: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From days since 1970: numeric parts and differences, and the weekdays as codes from 0 to 6.

    The numeric parts are the hour, the day of the month and the month.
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
