"""The interface through which every stage learns what is to be predicted."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from metaselect.targets.row_losses import RowLoss


class Predictions(NamedTuple):
    """An estimator's answers for some rows."""

    predicted: np.ndarray  # The estimator's own choice, before any costs.
    scores: np.ndarray  # A column per class, higher for likelier, or one with the expected number.
    score_kind: str  # "probability", "margin", "vote" where there are no scores, or "value".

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
    noun: ClassVar[str]  # What messages call the column.
    metrics: ClassVar[tuple[str, ...]]  # The losses that apply. The first is the plain error.
    reported: ClassVar[tuple[str, ...]] = ()  # Further measures, by which nothing can be ranked.
    score_floor: ClassVar[float]  # Added to a mean loss, or the ratio of two tiny ones is noise.
    row_loss: ClassVar[RowLoss]  # The loss by which a blend's weights are chosen.
    default_coverage: ClassVar[float | None] = None  # Of prediction intervals, if it has any.

    name: str | None  # Of the column, if it is known.
    scale: float = 1.0  # The unit of the losses that have one.
    classes: tuple[str, ...] = ()  # Sorted. `y` holds positions in them.
    costs: np.ndarray | None = None  # Indexed by true class, then predicted class.
    positive: int | None = None  # The class that F1 and average precision are about; None for all.

    @property
    @abstractmethod
    def width(self) -> int:
        """The number of scores that a prediction has."""

    @property
    @abstractmethod
    def summary(self) -> str:
        """A few words for people, such as "3 classes"."""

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
    def baseline(self, y: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """Return the one row of scores of a model that ignores the attributes."""

    @abstractmethod
    def squared_errors(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return each row's squared error, on a scale on which datasets can be compared."""

    @abstractmethod
    def row_terms(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Reduce each row's scores to the one number on which `row_loss` depends."""

    @abstractmethod
    def calibrate(
        self,
        predictions: Predictions,
        y: np.ndarray,
        drifts: bool,
        weights: np.ndarray | None = None,
    ) -> Calibrator:
        """Fit a calibration to out-of-fold predictions. `drifts` says they are in time order."""

    @abstractmethod
    def predictions(self, scores: np.ndarray) -> Predictions:
        """Return the predictions that follow from calibrated scores."""

    @abstractmethod
    def columns(self, predictions: Predictions, labels: np.ndarray) -> dict[str, np.ndarray]:
        """Return the columns that `predict` writes. `labels` are the classes as they are shown."""

    @abstractmethod
    def fit_decision(self, loss: Any, outcomes: Any) -> Any:
        """Return the parameters by which decisions suit a `Loss`, or None if none are needed.

        They are fitted to `Outcomes` that have calibrated out-of-fold scores.
        """

    @abstractmethod
    def decide(self, predictions: Predictions, decision: Any) -> np.ndarray:
        """Return each row's answer under the parameters that `fit_decision` gave."""

    def guess(self, y: np.ndarray, metric: str, weights: np.ndarray | None = None) -> np.ndarray:
        """Return the scores that a model chosen by this metric has to beat."""
        return self.baseline(y, weights)

    def prediction_rates(self, decided: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return how often each class is predicted, for each row that it has."""
        return np.empty(0)
