"""Classes as the target."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from metaselect.errors import InputError
from metaselect.targets.classes.calibration import Calibration
from metaselect.targets.classes.decision import threshold_costs
from metaselect.targets.classes.operating_point import OperatingPoint, Threshold
from metaselect.targets.outcomes import Outcomes
from metaselect.targets.row_losses import TINY, LogLoss
from metaselect.targets.target import Predictions, Target

AFFIRMATIVE = "1", "true", "yes", "t", "y"

Decision = np.ndarray | Threshold | None  # Costs by true and predicted class, or a threshold.


@dataclass(frozen=True, eq=False)
class Classes(Target):
    """A target whose values are the positions of classes, and whose scores are probabilities."""

    classes: tuple[str, ...] = ()
    name: str | None = "class"
    costs: np.ndarray | None = None
    positive: int | None = None
    operating: OperatingPoint | None = None  # It sets the threshold, in place of the metric.

    task = "classification"
    noun = "class"
    score_floor = 0.004
    metrics = "error", "balanced_error", "auroc", "average_precision", "f1", "log_loss", "mcc"
    reported = "precision", "recall"
    row_loss = LogLoss()

    @property
    def width(self) -> int:
        return len(self.classes)

    @property
    def summary(self) -> str:
        return f"{self.width:,} classes"

    @property
    def default_metric(self) -> str:
        """Log loss, which rewards both deciding and ranking, or with costs their mean."""
        return "log_loss" if self.costs is None else "error"

    def strata(self, y: np.ndarray) -> np.ndarray:
        return y

    def encode(self, y: np.ndarray) -> np.ndarray:
        return (y[:, None] == np.arange(self.width)).astype(np.float64)

    def baseline(self, y: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        counts = np.bincount(y, weights, self.width)
        return counts / counts.sum()

    def squared_errors(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return each row's Brier score, halved so that a certain mistake counts 1."""
        return (np.square(scores).sum(axis=1) - 2 * scores[np.arange(len(y)), y] + 1) / 2

    def row_terms(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        return (scores[np.arange(len(y)), y] + TINY).astype(np.float32)

    def calibrate(
        self,
        predictions: Predictions,
        y: np.ndarray,
        drifts: bool,
        weights: np.ndarray | None = None,
    ) -> Calibration:
        return Calibration.fit(predictions.scores, predictions.score_kind, y, drifts, weights)

    def predictions(self, scores: np.ndarray) -> Predictions:
        return Predictions(scores.argmax(axis=1), scores, "probability")

    def columns(self, predictions: Predictions, labels: np.ndarray) -> dict[str, np.ndarray]:
        scores = {f"score_{name}": predictions.scores[:, c] for c, name in enumerate(self.classes)}
        return {"predicted": labels[predictions.predicted]} | scores

    def fit_decision(self, loss: Any, outcomes: Outcomes) -> Decision:
        """Return the operating point's threshold, the user's costs, or costs that suit the loss."""
        if self.operating:
            return self.operating.fit(outcomes)
        return threshold_costs(loss, outcomes) if self.costs is None else self.costs

    def decide(self, predictions: Predictions, decision: Decision) -> np.ndarray:
        """Return the classes of least expected cost, or without costs the estimator's choices."""
        if decision is None or predictions.score_kind != "probability":
            return predictions.predicted
        if isinstance(decision, Threshold):
            return decision.decide(predictions.scores)
        return (predictions.scores @ decision).argmin(axis=1)

    def threshold_of(self, decision: Decision) -> float | None:
        """Return the positive class's score from which a row is given it, if there is just one."""
        if isinstance(decision, Threshold):
            return decision.value
        if self.width != 2 or (yes := self.positive) is None:
            return None
        costs, no = 1 - np.eye(2) if decision is None else decision, 1 - yes
        false_alarm, miss = costs[no, yes] - costs[no, no], costs[yes, no] - costs[yes, yes]
        return float(false_alarm / (false_alarm + miss)) if min(false_alarm, miss) > 0 else None

    def at(self, point: OperatingPoint) -> Self:
        """Return the target with an operating point, or say why it can have none."""
        if self.positive is None:
            raise InputError(f"`{point.kind}` is about one class. Name it with `positive`.")
        return replace(self, operating=point)

    def prediction_rates(self, decided: np.ndarray, y: np.ndarray) -> np.ndarray:
        true, said = (np.bincount(codes, minlength=self.width) for codes in (y, decided))
        return np.divide(said, true, out=np.full(self.width, np.inf), where=true > 0)


def positive_class(classes: tuple[str, ...], y: np.ndarray) -> int | None:
    """Return the positive class by convention: of two, the one called 1, true or yes, or the rarer.

    With more classes it is None, which stands for the mean over all.
    """
    if len(classes) != 2:
        return None
    names = [name.casefold().removeprefix("+").removesuffix(".0") for name in classes]
    for code, (name, other) in enumerate(zip(names, names[::-1], strict=True)):
        # Beside 2, the class 1 is a mere number.
        if name in AFFIRMATIVE and not (other.isdigit() and other != "0"):
            return code
    return rarer_of_two(y)


def rarer_of_two(y: np.ndarray) -> int:
    """Return the rarer class. In a tie it is the second, as "yes" follows "no" and 1 follows 0."""
    return int(2 * np.count_nonzero(y) <= len(y))
