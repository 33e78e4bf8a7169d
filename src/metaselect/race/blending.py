"""From the finishers' out-of-fold scores to a blend's parameters, and to its expected scores."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from metaselect.race.ensemble_selection import Prior, ensemble_selection
from metaselect.race.winner import best_of
from metaselect.targets.losses import Loss
from metaselect.targets.outcomes import Outcomes
from metaselect.targets.target import Calibrator

PARTS = 5  # Of the rows, for cross-fitting.


@dataclass(frozen=True, eq=False)
class BlendObjective:
    """What a blend is chosen for."""

    loss: Loss
    single: bool  # Keep one algorithm.
    drifts: bool  # The rows are in time order.
    prior: Prior | None = None


@dataclass(frozen=True, eq=False)
class BlendParameters:
    """All that turns the members' scores into a blend's decisions."""

    weights: np.ndarray  # Per finisher.
    calibration: Calibrator
    decision: Any  # As the target's `fit_decision` gives it.

    def scores(self, members: np.ndarray) -> np.ndarray:
        """Return the blend's calibrated scores."""
        return self.calibration.apply(np.tensordot(self.weights, members, 1))


def fit_blend(members: np.ndarray, base: Outcomes, objective: BlendObjective) -> BlendParameters:
    """Choose the weights, the calibration and the threshold.

    `members` has each finisher's scores for the rows of `base`. The weights follow the target's row
    loss, which is the least noisy guide to every metric.
    """
    target, truth = base.target, base.truth
    if objective.single:
        weights = np.eye(len(members))[best_of(members, base, objective.loss)]
    else:
        terms = np.array([target.row_terms(each, truth) for each in members])
        weights = ensemble_selection(terms, target.row_loss, base.weights, objective.prior)
    mean = np.tensordot(weights, members, 1)
    calibration = target.calibrate(target.predictions(mean), truth, objective.drifts, base.weights)
    decision = target.fit_decision(objective.loss, replace(base, scores=calibration.apply(mean)))
    return BlendParameters(weights, calibration, decision)


def cross_fitted(
    members: np.ndarray, base: Outcomes, objective: BlendObjective, parts: np.ndarray
) -> Outcomes:
    """Return the blend's outcomes, with each part of the rows under parameters fitted to the rest.

    They therefore have none of the optimism of having chosen the winner, weights or threshold.

    References
    ----------
    Tsamardinos, Greasidou and Borboudakis (2018), Bootstrapping the out-of-sample predictions for
    efficient and accurate cross-validation.
    """
    scores, decided = np.empty(members.shape[1:]), np.empty_like(base.decided)
    for part in np.unique(parts):
        own = parts == part
        others = own if own.all() else ~own
        parameters = fit_blend(members[:, others], base.take(others), objective)
        scores[own] = parameters.scores(members[:, own])
        decided[own] = base.target.decide(base.target.predictions(scores[own]), parameters.decision)
    return replace(base, scores=scores, decided=decided)
