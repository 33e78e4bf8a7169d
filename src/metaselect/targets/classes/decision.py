"""The decision threshold that suits a metric, as the costs of mistakes that give it."""

from dataclasses import replace

import numpy as np

from metaselect.targets.classes.metrics import f1
from metaselect.targets.outcomes import Outcomes

STEPS = 25
SMOOTHING = np.array([1, 2, 3, 2, 1]) / 9  # So that no lucky step is chosen.


def threshold_costs(metric: str, outcomes: Outcomes) -> np.ndarray | None:
    """Return the costs that suit the metric, judged on calibrated out-of-fold scores.

    None stands for the most probable class. Average precision has no threshold, so it takes F1's.
    """
    if metric not in ("balanced_error", "f1", "average_precision"):
        return None
    positive = outcomes.target.positive
    classes = outcomes.scores.shape[1]
    rarity = len(outcomes.truth) / (np.bincount(outcomes.truth, minlength=classes) + 0.5)
    if metric == "balanced_error":
        return _costs(rarity)
    if positive is None:
        candidates = rarity ** np.linspace(-0.25, 1.25, STEPS)[:, None]
    else:
        candidates = np.ones((STEPS, classes))
        candidates[:, positive] = np.geomspace(0.5, 4 * rarity[positive], STEPS)
    found = [
        f1(replace(outcomes, decided=(outcomes.scores * weights).argmax(axis=1)))
        for weights in candidates
    ]
    values = [0.0 if statistic is None else statistic.value for statistic in found]
    smooth = np.convolve(np.pad(values, 2, "edge"), SMOOTHING, "valid")
    best = np.flatnonzero(smooth >= smooth.max() - 1e-12)
    return _costs(candidates[best[len(best) // 2]])


def _costs(weights: np.ndarray) -> np.ndarray:
    """Return the matrix in which missing a row costs the weight of its class."""
    return weights[:, None] * (1 - np.eye(len(weights)))
