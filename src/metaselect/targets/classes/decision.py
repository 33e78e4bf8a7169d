"""The decision threshold that suits a metric, as the costs of mistakes that give it."""

from dataclasses import replace
from typing import Any

import numpy as np

from metaselect.targets.classes.metrics import f1
from metaselect.targets.outcomes import Outcomes

STEPS = 25
WIDEST_ODDS = 50
SMOOTHING = np.array([1, 2, 3, 2, 1]) / 9  # So that no lucky step is chosen.


def threshold_costs(loss: Any, outcomes: Outcomes) -> np.ndarray | None:
    """Return the costs that suit a `Loss`, judged on calibrated out-of-fold scores.

    None stands for the most probable class. Average precision has no threshold, so it takes F1's.
    """
    is_own = loss.function is not None and loss.needs == "decisions"
    if not is_own and loss.name not in ("balanced_error", "f1", "average_precision", "mcc"):
        return None
    positive = outcomes.target.positive
    classes = outcomes.scores.shape[1]
    counts = np.bincount(outcomes.truth, outcomes.row_weights, classes)
    rarity = len(outcomes.truth) / (counts + 0.5)
    if loss.name == "balanced_error":
        return _costs(rarity)
    if positive is None:
        candidates = rarity ** np.linspace(-0.25, 1.25, STEPS)[:, None]
    else:
        odds = np.geomspace(0.5, 4 * rarity[positive], STEPS)
        if is_own or loss.name == "mcc":  # These may want few rows flagged, or nearly all.
            odds = np.geomspace(1 / WIDEST_ODDS, max(WIDEST_ODDS, odds[-1]), 2 * STEPS)
        candidates = np.ones((len(odds), classes))
        candidates[:, positive] = odds
    measure = f1 if loss.name == "average_precision" else loss.statistic
    found = [
        measure(replace(outcomes, decided=(outcomes.scores * weights).argmax(axis=1)))
        for weights in candidates
    ]
    sign = 1 if loss.higher_is_better else -1
    values = np.array(
        [np.nan if statistic is None else sign * statistic.value for statistic in found]
    )
    values[np.isnan(values)] = np.fmin.reduce(values, initial=0)
    smooth = np.convolve(np.pad(values, 2, "edge"), SMOOTHING, "valid")
    best = np.flatnonzero(smooth >= smooth.max() - 1e-12)
    return _costs(candidates[best[len(best) // 2]])


def _costs(weights: np.ndarray) -> np.ndarray:
    """Return the matrix in which missing a row costs the weight of its class."""
    return weights[:, None] * (1 - np.eye(len(weights)))
