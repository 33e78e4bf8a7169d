"""Predictions beside the truth, from which every loss is computed."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from metaselect.targets.target import Predictions, Target


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The true value, the scores and the decision of each prediction."""

    target: Target
    truth: np.ndarray
    scores: np.ndarray
    decided: np.ndarray
    score_kind: str = "probability"
    groups: np.ndarray | None = None  # Predictions that share a code are not independent.
    tested: int | None = None  # Distinct examples, where some were predicted more than once.
    are_periods: bool = False  # The groups are stretches of time, and the next may differ too.
    weights: np.ndarray | None = None  # Of the rows. Only their ratios matter.
    ties: np.ndarray | None = None  # Rows that share a code get one score from a finished model.

    @classmethod
    def of(
        cls,
        target: Target,
        truth: np.ndarray,
        predictions: Predictions,
        groups: np.ndarray | None = None,
        tested: int | None = None,
        weights: np.ndarray | None = None,
    ) -> Self:
        """Return the outcomes of these predictions, decided under the target's costs."""
        decided = target.decide(predictions, target.costs)
        scores, kind = predictions.scores, predictions.score_kind
        return cls(target, truth, scores, decided, kind, groups, tested, weights=weights)

    @property
    def row_weights(self) -> np.ndarray:
        """The weights scaled to a mean of 1, which are all 1 if there are none."""
        return (
            np.ones(len(self.truth)) if self.weights is None else self.weights / self.weights.mean()
        )

    @cached_property
    def group_codes(self) -> np.ndarray:
        """Each prediction's group, counted from 0. Without groups, each is a group of its own."""
        if self.groups is None:
            return np.arange(len(self.truth))
        return np.unique(self.groups, return_inverse=True)[1]

    @cached_property
    def has_pure_groups(self) -> bool:
        """Whether each group lies within one of the target's strata, such as one class."""
        codes, strata = self.group_codes, self.target.strata(self.truth)
        return len(np.unique(codes * (strata.max() + 1) + strata)) == codes.max() + 1

    def evened(self, losses: np.ndarray) -> np.ndarray:
        """Return values whose plain mean is the losses' weighted one, and varies as it does."""
        if self.weights is None:
            return losses
        mean = np.average(losses, weights=self.weights)
        return mean + self.row_weights * (losses - mean)

    def take(self, rows: np.ndarray | slice) -> Self:
        """Return the outcomes of these rows alone."""
        return replace(
            self,
            truth=self.truth[rows],
            scores=self.scores[rows],
            decided=self.decided[rows],
            groups=None if self.groups is None else self.groups[rows],
            weights=None if self.weights is None else self.weights[rows],
            ties=None if self.ties is None else self.ties[rows],
            tested=None,
        )

    def with_scores(self, scores: np.ndarray, decision: Any) -> Self:
        """Return the outcomes with other calibrated scores, under these decision parameters."""
        predictions = self.target.predictions(scores)
        decided = self.target.decide(predictions, decision)
        return replace(self, scores=scores, decided=decided, score_kind=predictions.score_kind)
