"""What a model can be expected to do, beside guessing, and what is wrong with it if anything."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from metaselect.advice.verification.intervals import future_range
from metaselect.data.dataset import Dataset
from metaselect.data.table import listed
from metaselect.models.assessment import Estimates, estimates, losses_of
from metaselect.models.model import Model
from metaselect.targets.classes.gains import is_rare
from metaselect.targets.classes.target import Classes
from metaselect.targets.losses import LOSSES, Loss, quantity
from metaselect.targets.outcomes import Outcomes

FEWEST_PREDICTIONS = 0.05  # Of a class, for each row that it has.
OUTLIER_SHARE, FEWEST_FOR_OUTLIER = 0.8, 30  # Of the target's variance, among so many rows.
LATEST_ROWS = 200  # Of a class, on which a model that was refitted in time order is tried.


@dataclass(frozen=True, eq=False)
class Expectation:
    """A model's scores on one kind of next rows, beside those of always guessing."""

    outcomes: Outcomes
    expected: Estimates
    baseline: Estimates

    @classmethod
    def of(cls, outcomes: Outcomes, training: Dataset, loss: Loss) -> Self:
        """Score the outcomes, and a model that knows only the training rows' target values."""
        target = training.target
        guess = target.guess(training.y, loss.name, training.weights)
        guessing = outcomes.with_scores(np.broadcast_to(guess, outcomes.scores.shape), target.costs)
        if loss.function:  # The best guess is then not always the commonest class.
            guessing = min(guessing, loss.decided(guessing, guessing.scores), key=loss.value)
        losses = [*losses_of(target, loss.name), *[loss] * bool(loss.function)]
        return cls(outcomes, estimates(outcomes, losses), estimates(guessing, losses))

    def beats_guessing(self, loss: Loss) -> bool:
        """Return whether the whole interval is better than guessing, if the loss is defined."""
        own, guess = self.expected.get(loss.name), self.baseline.get(loss.name)
        if not (own and guess):
            return True
        return max(map(loss.as_loss, (own["low"], own["high"]))) < loss.as_loss(guess["value"])

    @property
    def can_rank(self) -> bool:
        return self.expected.get("auroc", {}).get("low", 0) > 0.5


def shortcomings(futures: list[Expectation], loss: Loss, model: Model, data: Dataset) -> list[str]:
    """Return plain warnings with their remedies. Each is true whichever of the futures comes."""
    found = []
    has_threshold = loss.name in ("balanced_error", "f1", "mcc") or bool(loss.function)
    key = loss if has_threshold else LOSSES[data.target.metrics[0]]
    is_for_ranking = _is_for_ranking(futures, loss, data)
    if is_for_ranking:
        key = LOSSES["auroc"]
    # A few large values widen an RMSE's interval. R² sets them against guessing on the same rows.
    keys = [key] if data.target.classes else [loss, LOSSES["r2"]]
    if not any(future.beats_guessing(each) for future in futures for each in keys):
        found.append(_no_better(key, any(future.can_rank for future in futures), data.target.noun))
    tested = [future.outcomes for future in futures]
    rates = np.max([data.target.prediction_rates(o.decided, o.truth) for o in tested], axis=0)
    if data.order is not None:
        # The saved model has also learnt the latest rows, which no tested model had.
        for code in np.flatnonzero(rates < FEWEST_PREDICTIONS):
            rows = np.flatnonzero(data.y == code)
            latest = rows[np.argsort(data.order[rows])[-LATEST_ROWS:]]
            rates[code] += np.mean(model.classify(data.take(latest).X).predicted == code)
    if is_for_ranking:  # The advice says what the threshold delivers, and how to move it.
        rates[data.target.positive] = np.inf
    if len(ignored := np.flatnonzero(rates < FEWEST_PREDICTIONS)):
        names = listed([model.classes[code] for code in ignored])
        remedy = "Choose the metric f1 or balanced_error, or give costs, to have it found."
        if has_threshold or loss.name == "average_precision":
            remedy = "It needs more rows of that class."
        if isinstance(data.target, Classes) and (point := data.target.operating):
            remedy = f"Another `{point.kind}` may have it found."
        how_often = "almost never" if rates[ignored].any() else "never"
        found.append(f"The model {how_often} predicts the class {names}. {remedy}")
    return found if data.target.classes else found + _warnings_about_numbers(data)


def _is_for_ranking(futures: list[Expectation], loss: Loss, data: Dataset) -> bool:
    """Return whether the model is judged by how it ranks the positive class, not by its errors.

    It is with an operating point, or if a rare class is ranked well and no decision was asked for.
    """
    if isinstance(data.target, Classes) and data.target.operating:
        return True
    is_open = loss.needs != "decisions" and data.target.costs is None
    return is_open and any(each.can_rank and is_rare(each.outcomes) for each in futures)


def _warnings_about_numbers(data: Dataset) -> list[str]:
    found, squares = [], (data.y - data.y.mean()) ** 2
    if future_range(data) != (data.y.min(), data.y.max()):
        found.append(
            "The target keeps leaving the range of its past, but the model draws no trend on, so "
            "it will fall ever further behind. Predict the change from an earlier value instead."
        )
    if len(squares) >= FEWEST_FOR_OUTLIER and squares.max() > squares.sum() * OUTLIER_SHARE:
        found.append(
            f"One value, {quantity(data.y[squares.argmax()])}, holds nearly all of the target's "
            "variance, and so rules the model and its scores. If it is a mistake, correct it."
        )
    return found


def _no_better(loss: Loss, can_rank: bool, noun: str) -> str:
    if can_rank:
        return (
            f"In {loss.label} the model is no better than always guessing one class, though its "
            "scores do rank the rows. Use the scores, set a threshold, or say what mistakes cost."
        )
    return (
        f"The model is no better than guessing. These attributes say too little about the {noun} "
        "of new rows: look for better ones, or for more rows."
    )
