"""Choosing a blend's weights from its members' out-of-fold predictions."""

import numpy as np

from metaselect.targets.row_losses import TINY, RowLoss

STEPS = 20


def ensemble_selection(
    predictions: np.ndarray, loss: RowLoss, weights: np.ndarray | None = None
) -> np.ndarray:
    """Return a weight for each member, by adding members greedily and with replacement.

    `predictions` has a row per member, as `Target.row_terms` gives it. `weights` are the rows'.

    References
    ----------
    Caruana and others (2004), Ensemble selection from libraries of models.
    """
    counts, total = np.zeros(len(predictions)), np.zeros_like(predictions[0])
    for size in range(1, (STEPS if len(predictions) > 1 else 1) + 1):
        best = loss.mean((total + predictions) / size, weights).argmin()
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
