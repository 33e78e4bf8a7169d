"""The interface through which every stage learns what is to be predicted."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from metaselect.targets.row_losses import RowLoss


class Predictions(NamedTuple):
    """An estimator's answers for some rows."""

    predicted: np.ndarray  # The estimator's own choice, before any costs.
    scores: np.ndarray  # A column per class, higher for likelier.
    score_kind: str  # "probability", "margin", or "vote" for an estimator that gives no scores.

    @classmethod
    def joined(cls, parts: "list[Predictions]") -> "Predictions":
        """Join the predictions of several folds, one after the other."""
        # A fold with a single training class gives probabilities, whatever the algorithm does.
        kinds = {part.score_kind for part in parts} - {"probability"}
        return cls(
            np.concatenate([part.predicted for part in parts]),
            np.concatenate([part.scores for part in parts]),
            max(kinds, default="probability"),
        )

    def decide(self, costs: np.ndarray | None) -> np.ndarray:
        """Return the classes of least expected cost, or without costs the estimator's choices."""
        if costs is None or self.score_kind != "probability":
            return self.predicted
        return (self.scores @ costs).argmin(axis=1)


class Calibrator(Protocol):
    """A correction of scores that was fitted on held-out rows."""

    def apply(self, scores: np.ndarray) -> np.ndarray:
        """Return the calibrated scores."""


class Target(ABC):
    """The column to predict, and all that depends on its kind.

    Splitting, racing, blending and reporting ask the target, so that they need not know its kind.
    Throughout, `y` holds a value per row in the target's own coding, and `scores` has a row per
    row and `width` columns.
    """

    task: ClassVar[str]
    metrics: ClassVar[tuple[str, ...]]  # The losses that apply. The first is the plain error.
    row_loss: ClassVar[RowLoss]  # The loss by which a blend's weights are chosen.

    name: str | None  # Of the column, if it is known.
    classes: tuple[str, ...] = ()  # Sorted. `y` holds positions in them.
    costs: np.ndarray | None = None  # Indexed by true class, then predicted class.
    positive: int | None = None  # The class that F1 and average precision are about; None for all.

    @property
    @abstractmethod
    def width(self) -> int:
        """The number of scores that a prediction has."""

    @property
    @abstractmethod
    def default_metric(self) -> str:
        """The name of the loss to rank by, where the user names none."""

    @abstractmethod
    def strata(self, y: np.ndarray) -> np.ndarray:
        """Return a code per row, whose shares every fold and sample should keep."""

    @abstractmethod
    def encode(self, y: np.ndarray) -> np.ndarray:
        """Return the scores that a flawless model would give."""

    @abstractmethod
    def baseline(self, y: np.ndarray) -> np.ndarray:
        """Return the one row of scores of a model that ignores the attributes."""

    @abstractmethod
    def squared_errors(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return each row's squared error, on a scale on which datasets can be compared."""

    @abstractmethod
    def calibrate(self, predictions: Predictions, y: np.ndarray, drifts: bool) -> Calibrator:
        """Fit a calibration to out-of-fold predictions. `drifts` says they are in time order."""

    @abstractmethod
    def predictions(self, scores: np.ndarray) -> Predictions:
        """Return the predictions that follow from calibrated scores."""

    @abstractmethod
    def columns(self, predictions: Predictions, labels: np.ndarray) -> dict[str, np.ndarray]:
        """Return the columns that `predict` writes. `labels` are the classes as they are shown."""

    def decision_costs(self, metric: str, scores: np.ndarray, y: np.ndarray) -> np.ndarray | None:
        """Return the costs of mistakes under which decisions suit the metric, if any are needed."""
        return None

    def prediction_rates(self, decided: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return how often each class is predicted, for each row that it has."""
        return np.empty(0)
