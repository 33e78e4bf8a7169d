"""Define the base class of the meta-learners that work on scaled meta-features."""

from typing import Self

import numpy as np
import pandas as pd

from metaselect.metalearning.scaling import RankScaler
from metaselect.metalearning.table import MetaTable


class ScaledLearner:
    """Subclasses implement `_fit` and `_predict`, on complete matrices of one column or more."""

    def fit(self, table: MetaTable) -> Self:
        self.algorithms_ = table.losses.columns
        self.scaler_ = RankScaler().fit(table.features)
        self._fit(self._points(table.features), table)
        return self

    def predict(self, features: pd.DataFrame) -> pd.DataFrame:
        """Return a score for each dataset (row) and algorithm (column). Lower is better."""
        scores = self._predict(self._points(features)).reshape(len(features), -1)
        return pd.DataFrame(scores, features.index, self.algorithms_)

    def _points(self, features: pd.DataFrame) -> np.ndarray:
        points = self.scaler_.transform(features)
        return points if points.shape[1] else np.zeros((len(features), 1))

    def _fit(self, points: np.ndarray, table: MetaTable) -> None:
        raise NotImplementedError

    def _predict(self, points: np.ndarray) -> np.ndarray:
        raise NotImplementedError
