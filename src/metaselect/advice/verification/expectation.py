"""What a model can be expected to do, beside guessing, and what is wrong with it if anything."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from metaselect.data.dataset import Dataset
from metaselect.data.table import listed
from metaselect.models.assessment import Estimates, estimates
from metaselect.models.model import Model
from metaselect.targets.classes.decision import decided
from metaselect.targets.losses import LOSSES, Loss
from metaselect.targets.outcomes import Outcomes

FEWEST_PREDICTIONS = 0.05  # Of a class, for each row that it has.
LATEST_ROWS = 200  # Of a class, on which a model that was refitted in time order is tried.


@dataclass(frozen=True, eq=False)
class Expectation:
    """A model's scores on one kind of next rows, beside those of always guessing."""

    outcomes: Outcomes
    expected: Estimates
    baseline: Estimates

    @classmethod
    def of(cls, outcomes: Outcomes, training_classes: np.ndarray) -> Self:
        return cls(outcomes, estimates(outcomes), estimates(_guessing(outcomes, training_classes)))

    def beats_guessing(self, loss: Loss) -> bool:
        """Return whether the whole interval is better than guessing, if the loss is defined."""
        own, guess = self.expected.get(loss.name), self.baseline.get(loss.name)
        if not (own and guess):
            return True
        return max(map(loss.as_loss, (own["low"], own["high"]))) < loss.as_loss(guess["value"])

    @property
    def can_rank(self) -> bool:
        return self.expected.get("auroc", {}).get("low", 0) > 0.5

    def predictions_per_row(self) -> np.ndarray:
        """Return how often each class was predicted, for each tested row that it has."""
        true, said = (
            np.bincount(classes, minlength=self.outcomes.scores.shape[1])
            for classes in (self.outcomes.truth, self.outcomes.decided)
        )
        return np.divide(said, true, out=np.full(len(true), np.inf), where=true > 0)


def shortcomings(futures: list[Expectation], loss: Loss, model: Model, data: Dataset) -> list[str]:
    """Return plain warnings with their remedies. Each is true whichever of the futures comes."""
    found = []
    has_threshold = loss.name in ("balanced_error", "f1")
    key = loss if has_threshold else LOSSES["error"]
    if not any(future.beats_guessing(key) for future in futures):
        found.append(_no_better(key, any(future.can_rank for future in futures)))
    rates = np.max([future.predictions_per_row() for future in futures], axis=0)
    if data.order is not None:
        # The saved model has also learnt the latest rows, which no tested model had.
        for code in np.flatnonzero(rates < FEWEST_PREDICTIONS):
            rows = np.flatnonzero(data.y == code)
            latest = rows[np.argsort(data.order[rows])[-LATEST_ROWS:]]
            rates[code] += np.mean(model.classify(data.take(latest).X).predicted == code)
    if len(ignored := np.flatnonzero(rates < FEWEST_PREDICTIONS)):
        names = listed([model.classes[code] for code in ignored])
        remedy = "Choose the metric f1 or balanced_error, or give costs, to have it found."
        if has_threshold or loss.name == "average_precision":
            remedy = "It needs more rows of that class."
        how_often = "almost never" if rates[ignored].any() else "never"
        found.append(f"The model {how_often} predicts the class {names}. {remedy}")
    return found


def _guessing(outcomes: Outcomes, training_classes: np.ndarray) -> Outcomes:
    """Always guess the commonest class, or with costs the cheapest, scored by the class shares."""
    counts = np.bincount(training_classes, minlength=outcomes.scores.shape[1])
    shares = np.broadcast_to(counts / counts.sum(), outcomes.scores.shape)
    return decided(replace(outcomes, scores=shares), outcomes.costs)


def _no_better(loss: Loss, can_rank: bool) -> str:
    if can_rank:
        return (
            f"In {loss.label} the model is no better than always guessing one class, though its "
            "scores do rank the rows. Use the scores, or say what mistakes cost."
        )
    return (
        "The model is no better than guessing. These attributes say too little about the class of "
        "new rows: look for better ones, or for more rows."
    )
