"""Measure distances between datasets."""

import numpy as np

from metaselect.numerics.distances import squared_distances


def mean_squared_differences(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the mean squared difference of each row of `a` from each of `b`; 0 if no columns."""
    return squared_distances(a, b) / max(a.shape[1], 1)
