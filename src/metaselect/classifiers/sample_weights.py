"""Read the `sample_weight` argument of an estimator's `fit`."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_array

from metaselect.numerics.sampling import relative_weights


def weighted_rows(sample_weight: Any, count: int) -> tuple[np.ndarray, np.ndarray | None]:
    """Return the positions of the rows whose weight is not 0, and their relative weights."""
    if sample_weight is None:
        return np.arange(count), None
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (count,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, but X has {count} rows.")
    if weights.min() < 0 or not weights.any():
        raise ValueError("sample_weight must have no negative weight, and must not be all zero.")
    rows = np.flatnonzero(weights)
    return rows, relative_weights(weights[rows])
