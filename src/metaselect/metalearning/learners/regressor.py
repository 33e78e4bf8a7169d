"""Use any scikit-learn regressor as a meta-learner."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.multioutput import MultiOutputRegressor
from sklearn.utils import get_tags

from metaselect.metalearning.learners.base import ScaledLearner
from metaselect.metalearning.table import MetaTable
from metaselect.metalearning.targets import relative_losses


class RegressorLearner(ScaledLearner):
    """This regresses the algorithms' relative losses on the scaled meta-features.

    A regressor that has only one output is fitted once for each algorithm.
    """

    def __init__(self, regressor: Any) -> None:
        self.regressor = regressor

    def _fit(self, points: np.ndarray, table: MetaTable) -> None:
        model = clone(self.regressor)
        self.model_ = (
            model if get_tags(model).target_tags.multi_output else MultiOutputRegressor(model)
        )
        self.model_.fit(points, relative_losses(table.losses.to_numpy()))

    def _predict(self, points: np.ndarray) -> np.ndarray:
        return self.model_.predict(points)
