"""Predictions beside the truth, from which every loss is computed."""

from dataclasses import dataclass, replace
from typing import Self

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

    @classmethod
    def of(
        cls,
        target: Target,
        truth: np.ndarray,
        predictions: Predictions,
        groups: np.ndarray | None = None,
        tested: int | None = None,
    ) -> Self:
        """Return the outcomes of these predictions, decided under the target's costs."""
        decided = target.decide(predictions, target.costs)
        return cls(
            target, truth, predictions.scores, decided, predictions.score_kind, groups, tested
        )

    def take(self, rows: np.ndarray | slice) -> Self:
        """Return the outcomes of these rows alone."""
        return replace(
            self,
            truth=self.truth[rows],
            scores=self.scores[rows],
            decided=self.decided[rows],
            groups=None if self.groups is None else self.groups[rows],
            tested=None,
        )

    def with_scores(self, scores: np.ndarray, decision: np.ndarray | None) -> Self:
        """Return the outcomes with other calibrated scores, under these decision parameters."""
        predictions = self.target.predictions(scores)
        decided = self.target.decide(predictions, decision)
        return replace(self, scores=scores, decided=decided, score_kind=predictions.score_kind)

    def tuned_for(self, metric: str, scores: np.ndarray) -> Self:
        """Return the outcomes with other calibrated scores, decided as suits the metric."""
        return self.with_scores(scores, self.target.fit_decision(metric, scores, self.truth))
