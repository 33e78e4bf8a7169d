"""From the finishers' out-of-fold probabilities to a blend, and to its expected scores."""

from dataclasses import dataclass, replace

import numpy as np

from metaselect.race.ensemble_selection import ensemble_selection, likelihoods
from metaselect.race.winner import best_of, rows_of
from metaselect.targets.classes.calibration import Calibration
from metaselect.targets.classes.decision import decide, decision_costs
from metaselect.targets.losses import Loss
from metaselect.targets.outcomes import Outcomes

PARTS = 5


@dataclass(frozen=True)
class Aim:
    loss: Loss
    single: bool  # Keep one algorithm.
    drifts: bool  # The rows are in time order.


@dataclass(frozen=True, eq=False)
class Recipe:
    weights: np.ndarray  # Per finisher.
    calibration: Calibration
    costs: np.ndarray | None

    def probabilities(self, members: np.ndarray) -> np.ndarray:
        return self.calibration.apply(np.tensordot(self.weights, members, 1))


def fit_recipe(members: np.ndarray, base: Outcomes, aim: Aim) -> Recipe:
    """`members` has each finisher's probabilities for the rows of `base`.

    Weights are chosen by log loss, which is the least noisy guide to every metric.
    """
    weights = ensemble_selection(np.array([likelihoods(each, base.truth) for each in members]))
    if aim.single:
        weights = np.eye(len(members))[best_of(members, base, aim.loss)]
    mean = np.tensordot(weights, members, 1)
    calibration = Calibration.fit(mean, "probability", base.truth, aim.drifts)
    costs = decision_costs(aim.loss, replace(base, scores=calibration.apply(mean)))
    return Recipe(weights, calibration, costs)


def cross_fitted(members: np.ndarray, base: Outcomes, aim: Aim, parts: np.ndarray) -> Outcomes:
    """The blend's predictions, with each part of the rows under a recipe fitted to the others.

    So they have none of the optimism of having chosen the winner, the weights or the threshold.

    References
    ----------
    Tsamardinos, Greasidou and Borboudakis (2018), Bootstrapping the out-of-sample predictions for
    efficient and accurate cross-validation.
    """
    scores, decisions = np.empty(members.shape[1:]), np.empty(len(parts), np.int64)
    for part in np.unique(parts):
        own = parts == part
        others = own if own.all() else ~own
        recipe = fit_recipe(members[:, others], rows_of(base, others), aim)
        scores[own] = recipe.probabilities(members[:, own])
        decisions[own] = decide(scores[own], recipe.costs)
    return replace(base, scores=scores, decided=decisions)
