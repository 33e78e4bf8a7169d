"""Nearest-neighbour regression."""

from typing import Any

import numpy as np

from metaselect.classifiers.modern.base import HeldOut, Training, UnweightedEstimator
from metaselect.classifiers.modern.objectives import LEAST_SQUARES
from metaselect.classifiers.prototypes.knn import CHOICES, TUNING_ROWS, nearest_rows
from metaselect.preprocessing.dense import DenseEncoder
from metaselect.preprocessing.features import FeatureMatrix


class KNNRegressor(UnweightedEstimator):
    """A mean of the `k` nearest rows, in which the weights fall linearly with their rank.

    If None, `k` has the least squared error on an inner split.

    References
    ----------
    Stone (1977). Consistent nonparametric regression. Annals of Statistics 5.
    """

    _objectives = LEAST_SQUARES

    def __init__(
        self,
        k: int | None = None,
        features: dict[str, Any] | None = None,
        random_state: int | None = None,
        objective: str = "squared",
    ) -> None:
        self.k = k
        self.features = features
        self.random_state = random_state
        self.objective = objective

    def _fit(self, training: Training) -> HeldOut:
        self.dense_ = DenseEncoder().fit(training.X)
        self.rows_, self.values_ = self.dense_.transform(training.X), training.y
        known, asked = training.train, training.random.permutation(training.valid)[:TUNING_ROWS]
        choices = np.minimum(CHOICES if self.k is None else [self.k], len(self.rows_))
        found = nearest_rows(self.rows_[known], self.rows_[asked], min(choices[-1], len(known)))
        means = [_weighted_mean(self.values_[known[found[:, :k]]]) for k in choices]
        best = np.argmin([self._validation_loss(each, training, asked) for each in means])
        self.k_ = int(choices[best])
        return HeldOut(asked, means[best])

    def _scores(self, X: FeatureMatrix) -> np.ndarray:
        found = nearest_rows(self.rows_, self.dense_.transform(X), self.k_)
        return _weighted_mean(self.values_[found])


def _weighted_mean(values: np.ndarray) -> np.ndarray:
    return np.average(values, axis=1, weights=np.arange(values.shape[1], 0, -1))
