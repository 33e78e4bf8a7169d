"""Distances between datasets."""

import numpy as np

from metaselect.numerics.distances import squared_distances


def mean_squared_differences(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """For each row of `a` and each of `b`, the mean over the columns; 0 if there are none."""
    return squared_distances(a, b) / max(a.shape[1], 1)
