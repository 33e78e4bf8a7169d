"""Predict Norm_error by linear regression."""

import numpy as np
from sklearn.linear_model import RidgeCV

from metaselect.metalearning.learners.base import ScaledLearner
from metaselect.metalearning.table import MetaTable
from metaselect.metalearning.targets import log_norm_errors


class Linear(ScaledLearner):
    """This fits a ridge regression of log(1 + Norm_error), tuned by leave-one-out.

    References
    ----------
    Gama and Brazdil (1995). Characterization of classification algorithms. EPIA.
    """

    def _fit(self, points: np.ndarray, table: MetaTable) -> None:
        targets = log_norm_errors(table.norm_errors, table.losses)
        self.model_ = RidgeCV(np.logspace(0, 4, 9)).fit(points, targets)

    def _predict(self, points: np.ndarray) -> np.ndarray:
        return self.model_.predict(points)
