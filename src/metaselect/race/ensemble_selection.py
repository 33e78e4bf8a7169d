"""Choosing a blend's weights from its members' out-of-fold predictions."""

from typing import NamedTuple

import numpy as np

from metaselect.race.policy import POLICY
from metaselect.targets.row_losses import TINY, RowLoss


class Prior(NamedTuple):
    """What a blend's weights are drawn toward, as far as its rows cannot tell."""

    weights: np.ndarray  # Per member, and all positive. Only their ratios matter.
    floor: float  # The target's `score_floor`.
    fees: np.ndarray | float = 0.0  # The relative fall in loss that each must bring to get in.


def ensemble_selection(
    predictions: np.ndarray,
    loss: RowLoss,
    weights: np.ndarray | None = None,
    prior: Prior | None = None,
) -> np.ndarray:
    """Return a weight for each member, by adding members greedily and with replacement.

    `predictions` has a row per member, as `Target.row_terms` gives it. `weights` are the rows'.
    With a prior, each step minimises the logarithm of the loss plus the Kullback-Leibler divergence
    from the prior, which counts for less as the rows grow in number, plus a newcomer's fee.

    References
    ----------
    Caruana and others (2004), Ensemble selection from libraries of models.
    """
    counts, total = np.zeros(len(predictions)), np.zeros_like(predictions[0])
    for size in range(1, (POLICY.blend_steps if len(predictions) > 1 else 1) + 1):
        costs = loss.mean((total + predictions) / size, weights)
        if prior is not None:
            # The part of the divergence that depends on which member is added.
            entropies = (counts + 1) * np.log(counts + 1) - counts * np.log(counts.clip(1))
            divergences = (entropies - np.log(prior.weights)) / size
            costs = np.log(costs + prior.floor) + POLICY.prior_rows / len(total) * divergences
            costs += prior.fees * (counts == 0)
        best = costs.argmin()
        counts[best] += 1
        total += predictions[best]
    return counts / counts.sum()


def possible_gain(
    blend: np.ndarray, candidate: np.ndarray, loss: RowLoss, weights: np.ndarray | float = 1.0
) -> float:
    """Return the fall in loss from adding the candidate, if it was one standard error unlucky.

    It is that of one Newton step in the candidate's weight.
    """
    slopes, curvatures = (weights * part for part in loss.descent(blend, candidate))
    curvature = curvatures.mean() + TINY
    slope = max(slopes.mean() + slopes.std() / np.sqrt(len(slopes)), 0)
    step = min(slope / curvature, 1)
    return float(step * slope - step**2 * curvature / 2)
