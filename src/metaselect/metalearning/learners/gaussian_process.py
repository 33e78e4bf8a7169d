"""Predict the algorithms' relative losses by Gaussian-process regression."""

from typing import Self

import numpy as np
import pandas as pd

from metaselect.metalearning.geometry import mean_squared_differences
from metaselect.metalearning.landmarks import LandmarkMixture, find_landmarks, log_ratios
from metaselect.metalearning.scaling import RankScaler
from metaselect.metalearning.table import MetaTable
from metaselect.metalearning.targets import (
    regret_and_rank,
    relative_losses,
    soft_regrets,
    typical_regret,
)

# How fast the covariance of two datasets falls as their measures and their landmarks differ.
MEASURE_DECAY, LANDMARK_DECAY = 0.5, 0.3
LANDMARKS_ALONE = 0.5  # The covariance left when only the landmarks agree.
MEAN_VARIANCE = 100.0  # A vague prior on each algorithm's mean, to which odd datasets fall back.


class GaussianProcess:
    """This forecasts from the landmarks, and corrects the forecast from similar datasets.

    Each algorithm's loss is first forecast as a weighted mean of the landmarks, and that forecast
    counts in proportion to the variance that it explains. A Gaussian process models the rest.

    Two datasets are similar if the same landmarks lead on both, and more so if their other measures
    agree as well. A larger `noise` leans more on the algorithms' overall order.

    References
    ----------
    Rasmussen and Williams (2006). Gaussian Processes for Machine Learning, chapter 2. MIT Press.

    Pfahringer, Bensusan and Giraud-Carrier (2000). Meta-learning by landmarking various learning
    algorithms. ICML.
    """

    def __init__(self, noise: float = 0.6) -> None:
        self.noise = noise

    def fit(self, table: MetaTable) -> Self:
        if self.noise <= 0:
            raise ValueError(f"noise is {self.noise}, and must be positive")
        features, losses = table.features, table.losses.to_numpy()
        self.algorithms_, self.unit_ = table.losses.columns, typical_regret(losses)
        self.landmarks_ = find_landmarks(table)
        landmarks = features[self.landmarks_]
        self.mixture_ = LandmarkMixture().fit(landmarks, losses) if landmarks.size else None

        self.measure_scaler_ = RankScaler().fit(features.drop(columns=self.landmarks_))
        self.ratio_scaler_ = RankScaler().fit(log_ratios(landmarks))
        self.points_ = self._points(features)
        covariance = self._kernel(*self.points_) + self.noise * np.eye(len(losses))
        self.precision_ = np.linalg.inv(covariance)

        targets, forecast = relative_losses(losses), self._landmark_relative_losses(features)
        # The share of the variance that the forecast explains. Weak landmarks earn little say.
        unexplained = (targets - forecast).var(axis=0).sum() / (targets.var(axis=0).sum() + 1e-12)
        self.explained_ = max(0.0, 1 - unexplained)
        self.weights_ = self.precision_ @ (targets - self.explained_ * forecast)
        return self

    def predict(self, features: pd.DataFrame) -> pd.DataFrame:
        start = self.explained_ * self._landmark_relative_losses(features)
        scores = start + self.kernel(features) @ self.weights_
        return pd.DataFrame(scores, features.index, self.algorithms_)

    def kernel(self, features: pd.DataFrame) -> np.ndarray:
        """Return the prior covariance of each given dataset with each training dataset."""
        return self._kernel(*self._points(features))

    def landmark_losses(self, features: pd.DataFrame) -> np.ndarray:
        """Return the losses that the landmarks alone forecast, or zeros if there are none."""
        if self.mixture_ is None:
            return np.zeros((len(features), len(self.algorithms_)))
        return self.mixture_.losses(self._landmarks(features))

    def _landmark_relative_losses(self, features: pd.DataFrame) -> np.ndarray:
        behind = soft_regrets(self.landmark_losses(features), self.unit_)
        if self.mixture_ is None:
            return behind
        return regret_and_rank(behind, self.mixture_.ranks(self._landmarks(features)))

    def _landmarks(self, features: pd.DataFrame) -> pd.DataFrame:
        return features.reindex(columns=self.landmarks_)

    def _points(self, features: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        ratios = log_ratios(self._landmarks(features))
        return self.measure_scaler_.transform(features), self.ratio_scaler_.transform(ratios)

    def _kernel(self, measures: np.ndarray, ratios: np.ndarray) -> np.ndarray:
        by_measures = np.exp(-MEASURE_DECAY * mean_squared_differences(measures, self.points_[0]))
        by_ratios = np.exp(-LANDMARK_DECAY * mean_squared_differences(ratios, self.points_[1]))
        return MEAN_VARIANCE + by_ratios * (LANDMARKS_ALONE + by_measures)
