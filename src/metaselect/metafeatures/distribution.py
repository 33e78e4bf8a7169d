"""Measure the distribution of a numeric target, which its strata do not show."""

import numpy as np

from metaselect.metafeatures.measure import Measure, require
from metaselect.metafeatures.table import MeasuredTable


def _moment(table: MeasuredTable, order: int) -> float:
    values = table.quantities
    require(values.min() < values.max(), "the target is constant in the measured rows")
    return np.mean(((values - values.mean()) / values.std()) ** order)


def _outlier_share(table: MeasuredTable) -> float:
    """Return the share of the values that lie beyond Tukey's fences."""
    low, high = np.quantile(table.quantities, [0.25, 0.75])
    reach = 1.5 * (high - low)
    return np.mean((table.quantities < low - reach) | (table.quantities > high + reach))


MEASURES: dict[str, Measure] = {
    "target_skewness": lambda table: _moment(table, 3),
    "target_kurtosis": lambda table: _moment(table, 4) - 3,
    "target_outlier_share": _outlier_share,
    "target_zero_share": lambda table: np.mean(table.quantities == 0),
    "target_negative_share": lambda table: float(np.mean(table.quantities < 0)),
    "target_whole_share": lambda table: np.mean(table.quantities % 1 == 0),
    "target_distinct_share": lambda table: len(np.unique(table.quantities)) / table.n,
}
