"""Classes as the target."""

from dataclasses import dataclass

import numpy as np

from metaselect.targets.classes.calibration import Calibration
from metaselect.targets.classes.decision import threshold_costs
from metaselect.targets.outcomes import Outcomes
from metaselect.targets.row_losses import TINY, LogLoss
from metaselect.targets.target import Predictions, Target

AFFIRMATIVE = "1", "true", "yes", "t", "y"


@dataclass(frozen=True, eq=False)
class Classes(Target):
    """A target whose values are the positions of classes, and whose scores are probabilities."""

    classes: tuple[str, ...] = ()
    name: str | None = "class"
    costs: np.ndarray | None = None
    positive: int | None = None

    task = "classification"
    noun = "class"
    score_floor = 0.004
    metrics = "error", "balanced_error", "auroc", "average_precision", "f1", "log_loss"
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

    def baseline(self, y: np.ndarray) -> np.ndarray:
        return np.bincount(y, minlength=self.width) / len(y)

    def squared_errors(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return each row's Brier score, halved so that a certain mistake counts 1."""
        return (np.square(scores).sum(axis=1) - 2 * scores[np.arange(len(y)), y] + 1) / 2

    def row_terms(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        return (scores[np.arange(len(y)), y] + TINY).astype(np.float32)

    def calibrate(self, predictions: Predictions, y: np.ndarray, drifts: bool) -> Calibration:
        return Calibration.fit(predictions.scores, predictions.score_kind, y, drifts)

    def predictions(self, scores: np.ndarray) -> Predictions:
        return Predictions(scores.argmax(axis=1), scores, "probability")

    def columns(self, predictions: Predictions, labels: np.ndarray) -> dict[str, np.ndarray]:
        scores = {f"score_{name}": predictions.scores[:, c] for c, name in enumerate(self.classes)}
        return {"predicted": labels[predictions.predicted]} | scores

    def fit_decision(self, metric: str, scores: np.ndarray, y: np.ndarray) -> np.ndarray | None:
        """Return the user's own costs, or else those that give the metric's best threshold."""
        if self.costs is not None:
            return self.costs
        return threshold_costs(metric, Outcomes(self, y, scores, y))

    def decide(self, predictions: Predictions, decision: np.ndarray | None) -> np.ndarray:
        """Return the classes of least expected cost, or without costs the estimator's choices."""
        if decision is None or predictions.score_kind != "probability":
            return predictions.predicted
        return (predictions.scores @ decision).argmin(axis=1)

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
