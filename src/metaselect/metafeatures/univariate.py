"""Compute statistics of each attribute alone, over the values that it has."""

import numpy as np
from scipy.stats import shapiro

from metaselect.metafeatures import raw
from metaselect.metafeatures.measure import require, require_variation, shared
from metaselect.metafeatures.table import MeasuredTable

MAX_NORMALITY_ROWS = 5000  # The range of the Shapiro–Wilk test's tables.
NORMAL_MAD = 1.4826  # Makes the median deviation of a normal variable its standard deviation.
TRIMMED = 0.2


def quantile(table: MeasuredTable, share: float) -> np.ndarray:
    """Return each attribute's quantile at `share`."""
    return _quantile(_ordered(table), _known(table), share)


def interquartile_range(table: MeasuredTable) -> np.ndarray:
    """Return each attribute's interquartile range."""
    return quantile(table, 0.75) - quantile(table, 0.25)


@shared
def mean(table: MeasuredTable) -> np.ndarray:
    """Return each attribute's mean."""
    return np.nanmean(raw.columns(table), axis=1)


@shared
def variance(table: MeasuredTable) -> np.ndarray:
    """Return each attribute's sample variance."""
    squares = np.square(raw.columns(table) - mean(table)[:, None])
    return np.nansum(squares, axis=1) / np.maximum(_known(table) - 1, 1)


def median_deviation(table: MeasuredTable) -> np.ndarray:
    """Return each attribute's median absolute deviation, scaled to a normal standard deviation."""
    deviations = np.sort(np.abs(_ordered(table) - quantile(table, 0.5)[:, None]))
    return NORMAL_MAD * _quantile(deviations, _known(table), 0.5)


def trimmed_mean(table: MeasuredTable) -> np.ndarray:
    """Return each attribute's mean without the share `TRIMMED` of its values at either end."""
    known, position = _known(table)[:, None], np.arange(table.n)
    cut = (TRIMMED * known).astype(int)
    return _ordered(table).mean(axis=1, where=(position >= cut) & (position < known - cut))


def geometric_mean(table: MeasuredTable) -> np.ndarray:
    """Return the geometric mean of each attribute that is never negative."""
    return np.exp(np.nanmean(np.log(_never_negative(table)), axis=1))


def harmonic_mean(table: MeasuredTable) -> np.ndarray:
    """Return the harmonic mean of each attribute that is never negative."""
    return 1 / np.nanmean(1 / _never_negative(table), axis=1)


def skewness(table: MeasuredTable) -> np.ndarray:
    """Return each attribute's skewness."""
    z = _standard_scores(table)
    return np.nanmean(z * z * z, axis=1)


def excess_kurtosis(table: MeasuredTable) -> np.ndarray:
    """Return each attribute's kurtosis less that of a normal distribution."""
    return np.nanmean(np.square(np.square(_standard_scores(table))), axis=1) - 3


def sparsity(table: MeasuredTable) -> np.ndarray:
    """Return each attribute's sparsity, which is 0 if all values differ and 1 if all are equal."""
    known, distinct = table.known[table.known > 1], table.distinct_known[table.known > 1]
    require(len(known), "no attribute has two values")
    return (known / distinct - 1) / (known - 1)


def count_with_outliers(table: MeasuredTable) -> int:
    """Return how many attributes have a value outside Tukey's fences."""
    whisker = 1.5 * interquartile_range(table)
    below = quantile(table, 0) < quantile(table, 0.25) - whisker
    return (below | (quantile(table, 1) > quantile(table, 0.75) + whisker)).sum()


def count_normal(table: MeasuredTable) -> int:
    """Return how many numeric attributes pass the Shapiro-Wilk test of normality at 5%."""
    normal = 0
    for column in table.cells[~table.nominal & (table.distinct_known > 2)]:
        values = column[~np.isnan(column)][:MAX_NORMALITY_ROWS]
        if values.min() < values.max():
            normal += int(shapiro(values / np.abs(values).max()).pvalue > 0.05)
    return normal


@shared
def _ordered(table: MeasuredTable) -> np.ndarray:
    return np.sort(raw.columns(table))


@shared
def _known(table: MeasuredTable) -> np.ndarray:
    return table.n - np.isnan(raw.columns(table)).sum(axis=1)


def _quantile(ordered: np.ndarray, known: np.ndarray, share: float) -> np.ndarray:
    position, each = share * (known - 1), np.arange(len(ordered))
    below, above = (ordered[each, at.astype(int)] for at in (position, np.ceil(position)))
    return below + position % 1 * (above - below)


def _never_negative(table: MeasuredTable) -> np.ndarray:
    columns = raw.columns(table)[quantile(table, 0) >= 0]
    require(len(columns), "every attribute has a negative value")
    return np.abs(columns)  # Minus zero would have the wrong infinity as its reciprocal.


@shared
def _standard_scores(table: MeasuredTable) -> np.ndarray:
    require_variation(table)
    z = raw.columns(table)[quantile(table, 0) < quantile(table, 1)]
    z /= np.nanmax(np.abs(z), axis=1, keepdims=True)
    z -= np.nanmean(z, axis=1, keepdims=True)
    return z / np.nanstd(z, axis=1, ddof=1, keepdims=True)
