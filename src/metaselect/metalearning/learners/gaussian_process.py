"""Gaussian-process regression of how the algorithms stand."""

from typing import Self

import numpy as np
import pandas as pd

from metaselect.metalearning.geometry import mean_squared_differences
from metaselect.metalearning.landmarks import LandmarkContrasts
from metaselect.metalearning.scaling import RankScaler
from metaselect.metalearning.table import MetaTable
from metaselect.metalearning.targets import standings

MEAN_VARIANCE = 100.0  # A vague prior on each algorithm's mean, to which odd datasets fall back.


class GaussianProcess:
    """Two datasets are alike if their measures are, and if the same landmarks lead on both."""

    def __init__(self, noise: float = 0.7) -> None:
        self.noise = noise

    def fit(self, table: MetaTable) -> Self:
        self.algorithms_ = table.losses.columns
        self.scaler_ = RankScaler().fit(table.features)
        self.landmarks_ = LandmarkContrasts().fit(table)
        self.points_ = self.scaler_.transform(table.features)
        self.contrasts_ = self.landmarks_.transform(table.features)
        covariance = self._kernel(self.points_, self.contrasts_)
        covariance += self.noise * np.eye(len(covariance))
        self.precision_ = np.linalg.inv(covariance)
        self.weights_ = self.precision_ @ standings(table.losses.to_numpy())
        return self

    def predict(self, features: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(self.kernel(features) @ self.weights_, features.index, self.algorithms_)

    def kernel(self, features: pd.DataFrame) -> np.ndarray:
        """The prior covariance of each given dataset with each training dataset."""
        return self._kernel(self.scaler_.transform(features), self.landmarks_.transform(features))

    def _kernel(self, points: np.ndarray, contrasts: np.ndarray) -> np.ndarray:
        apart = 0.5 * mean_squared_differences(points, self.points_)
        apart += 0.3 * mean_squared_differences(contrasts, self.contrasts_)
        return MEAN_VARIANCE + np.exp(-apart)
