"""A number as the target."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from metaselect.numerics.sampling import as_weighted
from metaselect.targets.numbers.calibration import LinearCalibration, median_shifts
from metaselect.targets.outcomes import Outcomes
from metaselect.targets.row_losses import SquaredLoss
from metaselect.targets.target import Predictions, Target

STRATA = 4
COVERAGE = 0.9


@dataclass(frozen=True, eq=False)
class Numbers(Target):
    """A target whose values are quantities, and whose one score is the expected value."""

    name: str | None = "target"
    scale: float = 1.0  # The standard deviation, which is the unit of relative losses.
    low: float = -np.inf  # The range of the training values.
    high: float = np.inf

    task = "regression"
    noun = "target"
    metrics = "rmse", "mae", "r2"
    score_floor = 0.0001
    default_coverage = COVERAGE
    row_loss = SquaredLoss()

    @classmethod
    def of(cls, y: np.ndarray, name: str | None = "target") -> Self:
        """Describe a column that has these finite values."""
        return cls(name, float(y.std()) or 1.0, float(y.min()), float(y.max()))

    @property
    def width(self) -> int:
        return 1

    @property
    def summary(self) -> str:
        return "a numeric target"

    @property
    def default_metric(self) -> str:
        return "rmse"

    def strata(self, y: np.ndarray) -> np.ndarray:
        """Cut the values into a few classes of about equal size. Equal values share a class."""
        _, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
        middles = (np.cumsum(counts) - counts / 2) / len(y)
        return np.unique((middles * STRATA).astype(np.int64), return_inverse=True)[1][codes]

    def encode(self, y: np.ndarray) -> np.ndarray:
        return y[:, None]

    def baseline(self, y: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        return np.average(y, weights=weights, keepdims=True)

    def guess(self, y: np.ndarray, metric: str, weights: np.ndarray | None = None) -> np.ndarray:
        if metric != "mae":
            return self.baseline(y, weights)
        return np.median(y[as_weighted(len(y), weights)], keepdims=True)

    def squared_errors(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return each row's squared error, as a share of the target's variance."""
        return ((scores[:, 0] - y) / self.scale) ** 2

    def row_terms(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        return (scores[:, 0] - y) / self.scale

    def calibrate(
        self,
        predictions: Predictions,
        y: np.ndarray,
        drifts: bool,
        weights: np.ndarray | None = None,
    ) -> LinearCalibration:
        if drifts:  # A fold model's bias is then its lag, which a model of all the rows lacks.
            return LinearCalibration()
        return LinearCalibration.fit(predictions.scores[:, 0], y, weights)

    def predictions(self, scores: np.ndarray) -> Predictions:
        return Predictions(scores[:, 0], scores, "value")

    def fit_decision(self, loss: Any, outcomes: Outcomes) -> np.ndarray | None:
        """Return the shifts from means to medians, if the metric is the absolute error."""
        if loss.name != "mae":
            return None
        rows = as_weighted(len(outcomes.truth), outcomes.weights)
        return median_shifts(outcomes.scores[rows, 0], outcomes.truth[rows])

    def decide(self, predictions: Predictions, decision: np.ndarray | None) -> np.ndarray:
        means = predictions.predicted
        return means if decision is None else means + np.interp(means, *decision)

    def columns(self, predictions: Predictions, labels: np.ndarray) -> dict[str, np.ndarray]:
        _, low, high = predictions.scores.T
        return {"predicted": predictions.predicted, "low": low, "high": high}
