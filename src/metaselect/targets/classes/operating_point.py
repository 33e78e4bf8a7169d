"""A threshold on the positive class's score, set by what the decisions are to deliver."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from metaselect.errors import InputError
from metaselect.targets.outcomes import Outcomes

FEWEST_FLAGGED = 5, 20  # Bounds on the rows that a precision rests on: a quarter of the positives.
FEWEST_TIED = 10  # With fewer, the mean of their scores would tell of each row's own class.


@dataclass(frozen=True)
class Threshold:
    """A row gets the class `positive` if its score for that class is at least `value`."""

    positive: int
    value: float

    def decide(self, scores: np.ndarray) -> np.ndarray:
        """Return the positive class for the rows that reach it, and else the likeliest other."""
        others = scores.copy()
        others[:, self.positive] = -np.inf
        return np.where(
            scores[:, self.positive] >= self.value, self.positive, others.argmax(axis=1)
        )


class _Curve(NamedTuple):
    """What each threshold delivers, from the highest threshold to the lowest."""

    thresholds: np.ndarray
    precision: np.ndarray
    recall: np.ndarray
    share: np.ndarray


@dataclass(frozen=True)
class OperatingPoint:
    """What the user wants of the rows that are given the positive class."""

    kind: Literal["precision", "recall", "top", "threshold"]
    value: float

    def __post_init__(self) -> None:
        if isinstance(self.value, str) or not 0 < self.value <= 1:
            raise InputError(f"`{self.kind}` must be a share such as 0.8, not {self.value!r}.")

    @property
    def sentence(self) -> str:
        """The aim, in words."""
        share = f"{100 * self.value:g}%"
        return {
            "precision": f"The threshold is set so that {share} of the flagged rows are right.",
            "recall": f"The threshold is set so that {share} of the cases are found.",
            "top": f"The threshold is set so that the top {share} of the rows are flagged.",
            "threshold": "The threshold is the one that was given.",
        }[self.kind]

    def fit(self, outcomes: Outcomes) -> Threshold:
        """Return the threshold that meets the aim on out-of-fold scores, or comes nearest to it."""
        positive = outcomes.target.positive
        assert positive is not None
        if self.kind == "threshold":
            return Threshold(positive, self.value)
        curve = _curve(outcomes)
        if self.kind == "precision":
            enough = curve.precision >= min(self.value, curve.precision.max())
            place = np.flatnonzero(enough)[-1]
        elif self.kind == "recall":
            place = np.argmax(curve.recall >= min(self.value, curve.recall[-1]) - 1e-12)
        else:
            place = np.abs(curve.share - self.value).argmin()
        return Threshold(positive, float(curve.thresholds[place]))

    def check(self, outcomes: Outcomes) -> None:
        """Refuse a precision or a share that no threshold reaches on these out-of-fold scores."""
        curve = _curve(outcomes)
        nearest = curve.share[np.abs(curve.share - self.value).argmin()]
        one_row = outcomes.row_weights.max() / len(outcomes.truth)
        if self.kind == "top" and abs(nearest - self.value) > max(self.value / 2, one_row):
            raise InputError(
                f"a top share of {self.value:g} cannot be flagged, because too many rows have the "
                f"same score. The nearest is {nearest:.2g}. Ask for it, or try other `algorithms`."
            )
        if self.kind == "precision" and (best := curve.precision.max()) < self.value:
            place = np.flatnonzero(curve.precision == best)[-1]
            raise InputError(
                f"a precision of {self.value:g} cannot be reached. The best is "
                f"{np.floor(100 * best) / 100:.2f}, with a recall of {curve.recall[place]:.2g}, at "
                f"a threshold of {curve.thresholds[place]:.3g}. Ask for less, or give `top`."
            )


def _curve(outcomes: Outcomes) -> _Curve:
    """Return the curve, on which a precision that rests on too few rows counts as 0."""
    positive, weights = outcomes.target.positive, outcomes.row_weights
    scores = _positive_scores(outcomes)
    order = np.argsort(-scores, kind="stable")
    scores, is_positive = scores[order], outcomes.truth[order] == positive
    last = np.flatnonzero(np.diff(scores, append=-1))  # Equal scores are flagged together.
    flagged, hits = (np.cumsum(weights[order] * which)[last] for which in (1, is_positive))
    fewest = min(np.clip(is_positive.sum() // 4, *FEWEST_FLAGGED), len(scores))
    # Halfway to the next score, so that rounding cannot move a row across.
    thresholds = (scores[last] + np.append(scores[last][1:], 0)) / 2
    precision = np.where(last + 1 >= fewest, hits / flagged, 0)
    return _Curve(thresholds, precision, hits / (hits[-1] or 1), flagged / flagged[-1])


def _positive_scores(outcomes: Outcomes) -> np.ndarray:
    """Return the positive class's scores, with one score for each large set of identical rows.

    The folds' models score such rows a little differently. A threshold between those scores would
    promise a part of the set, of which the saved model can only flag all or none.
    """
    scores, ties = outcomes.scores[:, outcomes.target.positive], outcomes.ties
    if ties is None:
        return scores
    sizes = np.bincount(ties)[ties]
    return np.where(sizes >= FEWEST_TIED, np.bincount(ties, scores)[ties] / sizes, scores)
