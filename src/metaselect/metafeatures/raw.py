"""Give the attributes in their own units, for the measures that depend on scale."""

import numpy as np

from metaselect.metafeatures import multivariate
from metaselect.metafeatures.measure import require, require_variation, shared
from metaselect.metafeatures.table import MeasuredTable


@shared
def columns(table: MeasuredTable) -> np.ndarray:
    """Return a row per numeric attribute that has a value, then per indicator. NaN is missing."""
    stacked = np.vstack([table.cells[~table.nominal & (table.known > 0)], table.indicators])
    require(len(stacked), "every attribute is constant")
    return stacked


def fill_with_medians(cells: np.ndarray) -> np.ndarray:
    """Return a copy of an array with a row per attribute, with medians for missing values."""
    filled, missing = cells.copy(), np.isnan(cells)
    for j in np.flatnonzero(missing.any(axis=1)):
        filled[j, missing[j]] = np.median(cells[j, ~missing[j]])
    return filled


@shared
def centred(table: MeasuredTable) -> tuple[np.ndarray, float]:
    """Return the complete, centred matrix and its unit, chosen so that squares stay finite."""
    matrix = fill_with_medians(columns(table)).T
    unit = np.abs(matrix).max() or np.float64(1)
    matrix /= unit
    matrix -= matrix.mean(axis=0)
    return multivariate.sample_columns(matrix, table), unit


@shared
def spectrum(table: MeasuredTable) -> np.ndarray:
    """Return the eigenvalues of the covariance matrix of `centred`, largest first."""
    require_variation(table)
    matrix, _ = centred(table)
    values = np.linalg.eigvalsh(multivariate.gram(matrix))[::-1].clip(0) / (table.n - 1)
    return np.pad(values, (0, matrix.shape[1] - len(values)))
