"""Put meta-features on one scale, which is learnt from the training datasets alone."""

from typing import Self

import numpy as np
import pandas as pd


class RankScaler:
    """This replaces each measure by its standardised rank among the training datasets.

    Measures span many orders of magnitude, and ranks need no choice of transform for each. Between
    training values the rank is interpolated. An undefined value becomes 0, the middle. Measures
    that do not vary are dropped.
    """

    def fit(self, features: pd.DataFrame) -> Self:
        values = features.to_numpy(dtype=float)
        varies = np.fmax.reduce(values, initial=-np.inf) > np.fmin.reduce(values, initial=np.inf)
        self.columns_ = features.columns[varies]
        self.knots_ = [_knots(column[~np.isnan(column)]) for column in values.T[varies]]
        return self

    def transform(self, features: pd.DataFrame) -> np.ndarray:
        values = features.reindex(columns=self.columns_).to_numpy(dtype=float)
        scores = np.empty(values.shape)
        for j, (levels, ranks) in enumerate(self.knots_):
            scores[:, j] = np.interp(values[:, j], levels, ranks)
        return np.where(np.isnan(scores), 0, scores)


def _knots(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted values and their mid-ranks, which have unit variance if none are tied."""
    values = np.sort(values)
    ranks = values.searchsorted(values, "left") + values.searchsorted(values, "right")
    return values, (ranks / (2 * len(values)) - 0.5) * 12**0.5
