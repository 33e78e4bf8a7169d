"""The decision threshold that suits a metric, as the costs of mistakes that give it."""

from dataclasses import replace

import numpy as np

from metaselect.targets.losses import LOSSES, Loss
from metaselect.targets.outcomes import Outcomes

STEPS = 25
SMOOTHING = np.array([1, 2, 3, 2, 1]) / 9  # So that no lucky step is chosen.


def decision_costs(loss: Loss, outcomes: Outcomes) -> np.ndarray | None:
    """From calibrated out-of-fold scores. None stands for the most probable class.

    The user's own costs come first. Average precision has no threshold, so it takes F1's.
    """
    if outcomes.costs is not None:
        return outcomes.costs
    classes = outcomes.scores.shape[1]
    rarity = len(outcomes.truth) / (np.bincount(outcomes.truth, minlength=classes) + 0.5)
    if loss.name == "balanced_error":
        return _costs(rarity)
    if loss.name not in ("f1", "average_precision"):
        return None
    if outcomes.positive is None:
        candidates = rarity ** np.linspace(-0.25, 1.25, STEPS)[:, None]
    else:
        candidates = np.ones((STEPS, classes))
        candidates[:, outcomes.positive] = np.geomspace(0.5, 4 * rarity[outcomes.positive], STEPS)
    values = [
        LOSSES["f1"].value(replace(outcomes, decided=(outcomes.scores * weights).argmax(axis=1)))
        for weights in candidates
    ]
    smooth = np.convolve(np.pad(np.nan_to_num(values), 2, "edge"), SMOOTHING, "valid")
    best = np.flatnonzero(smooth >= smooth.max() - 1e-12)
    return _costs(candidates[best[len(best) // 2]])


def decide(probabilities: np.ndarray, costs: np.ndarray | None) -> np.ndarray:
    """The class of least expected cost."""
    return probabilities.argmax(axis=1) if costs is None else (probabilities @ costs).argmin(axis=1)


def decided(outcomes: Outcomes, costs: np.ndarray | None) -> Outcomes:
    """The same probabilities, with the decisions that these costs lead to."""
    return replace(outcomes, decided=decide(outcomes.scores, costs))


def _costs(weights: np.ndarray) -> np.ndarray:
    """Missing a row costs the weight of its class."""
    return weights[:, None] * (1 - np.eye(len(weights)))
