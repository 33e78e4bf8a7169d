"""Distances between datasets."""

import numpy as np


def mean_squared_differences(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """For each row of `a` and each of `b`, the mean over the columns; 0 if there are none."""
    squares = (a**2).sum(axis=1)[:, None] + (b**2).sum(axis=1) - 2 * a @ b.T
    return np.maximum(squares, 0) / max(a.shape[1], 1)
