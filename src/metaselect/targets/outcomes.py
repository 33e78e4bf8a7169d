"""Predictions beside the truth: what a loss is computed from."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from metaselect.data.dataset import Dataset

AFFIRMATIVE = "1", "true", "yes", "t", "y"


class Predictions(NamedTuple):
    predicted: np.ndarray  # The estimator's own choice, before any costs.
    scores: np.ndarray  # A column per class, higher for likelier.
    score_kind: str  # "probability", "margin", or "vote" for an estimator that gives no scores.

    @classmethod
    def joined(cls, parts: "list[Predictions]") -> "Predictions":
        """Fold after fold."""
        # A fold with a single training class gives probabilities, whatever the algorithm does.
        kinds = {part.score_kind for part in parts} - {"probability"}
        return cls(
            np.concatenate([part.predicted for part in parts]),
            np.concatenate([part.scores for part in parts]),
            max(kinds, default="probability"),
        )


@dataclass(frozen=True, eq=False)
class Outcomes:
    """An entry per prediction. Classes are codes, and `scores` has a column for each."""

    truth: np.ndarray
    scores: np.ndarray
    decided: np.ndarray
    score_kind: str = "probability"
    costs: np.ndarray | None = None
    positive: int | None = None  # By default the rarer of two; with more, each in turn.
    groups: np.ndarray | None = None  # Predictions that share a code are not independent.
    tested: int | None = None  # Distinct examples, where some were predicted more than once.
    are_periods: bool = False  # The groups are stretches of time, and the next may differ too.

    @classmethod
    def of(cls, dataset: Dataset, rows: np.ndarray, predictions: Predictions) -> Self:
        """The predictions for these rows, under the dataset's costs, positive class and groups."""
        return cls(
            dataset.y[rows],
            predictions.scores,
            decide(predictions, dataset.costs),
            predictions.score_kind,
            dataset.costs,
            positive_class(dataset),
            None if dataset.groups is None else dataset.groups[rows],
            int(np.count_nonzero(np.bincount(rows))),
        )


def decide(predictions: Predictions, costs: np.ndarray | None) -> np.ndarray:
    """The class of least expected cost, given costs and probabilities; else the estimator's own."""
    if costs is None or predictions.score_kind != "probability":
        return predictions.predicted
    return (predictions.scores @ costs).argmin(axis=1)


def positive_class(dataset: Dataset) -> int | None:
    """Return the code of the class that average precision and F1 are about.

    It is the user's, or else of two classes the one called 1, true or yes, or else the rarer.
    With more classes it is None, which stands for the mean over all.
    """
    if dataset.positive is not None or len(dataset.classes) != 2:
        return dataset.positive
    names = [name.casefold().removeprefix("+").removesuffix(".0") for name in dataset.classes]
    for code, (name, other) in enumerate(zip(names, names[::-1], strict=True)):
        # Beside 2, the class 1 is a mere number.
        if name in AFFIRMATIVE and not (other.isdigit() and other != "0"):
            return code
    return rarer_of_two(dataset.y)


def rarer_of_two(y: np.ndarray) -> int:
    """In a tie it is the second, as "yes" follows "no" and 1 follows 0."""
    return int(2 * np.count_nonzero(y) <= len(y))
