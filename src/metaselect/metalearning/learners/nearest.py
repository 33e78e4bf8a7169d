"""Predict Norm_error from the nearest datasets."""

import numpy as np

from metaselect.metalearning.geometry import mean_squared_differences
from metaselect.metalearning.learners.base import ScaledLearner
from metaselect.metalearning.table import MetaTable
from metaselect.metalearning.targets import log_norm_errors


class Nearest(ScaledLearner):
    """This averages log(1 + Norm_error) over the `k` training datasets most like the new one.

    References
    ----------
    Brazdil, Soares and Pinto da Costa (2003). Ranking learning algorithms: using IBL and meta-
    learning on accuracy and time results. Machine Learning 50.
    """

    def __init__(self, k: int = 5) -> None:
        self.k = k

    def _fit(self, points: np.ndarray, table: MetaTable) -> None:
        if self.k < 1:
            raise ValueError(f"k is {self.k}, and must be at least 1")
        self.points_ = points
        self.targets_ = log_norm_errors(table.norm_errors, table.losses)

    def _predict(self, points: np.ndarray) -> np.ndarray:
        order = np.argsort(mean_squared_differences(points, self.points_), axis=1, kind="stable")
        return self.targets_[order[:, : self.k]].mean(axis=1)
