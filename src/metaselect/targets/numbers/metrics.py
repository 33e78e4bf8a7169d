"""Each loss of numeric predictions as a statistic: its value, and every row's influence on it."""

import math

import numpy as np

from metaselect.targets.outcomes import Outcomes
from metaselect.targets.uncertainty import Statistic

RESOLUTION = 1e-6  # Of the target's scale. It keeps the standard error of a flawless model above 0.


def rmse(outcomes: Outcomes) -> Statistic:
    """Return the root of the mean squared error."""
    squares = outcomes.evened((outcomes.decided - outcomes.truth) ** 2)
    value = math.sqrt(squares.mean())
    return _in_units(value, squares / (2 * value or 1), outcomes)


def mae(outcomes: Outcomes) -> Statistic:
    """Return the mean absolute error."""
    sizes = outcomes.evened(np.abs(outcomes.decided - outcomes.truth))
    return _in_units(sizes.mean(), sizes, outcomes)


def r2(outcomes: Outcomes) -> Statistic | None:
    """Return the share of the true values' variance that the predictions explain."""
    truth = outcomes.truth
    mean = np.average(truth, weights=outcomes.weights)
    squares, deviations = (
        outcomes.evened((each - truth) ** 2) for each in (outcomes.decided, mean)
    )
    if not np.ptp(truth):
        return None
    left = squares.mean() / deviations.mean()
    influence = (left * deviations - squares) / deviations.mean()
    return Statistic(
        1 - left, lambda: influence, bounds=(-math.inf, 1), unit=RESOLUTION, is_scale=True
    )


def _in_units(value: float, influence: np.ndarray, outcomes: Outcomes) -> Statistic:
    unit = RESOLUTION * outcomes.target.scale
    return Statistic(value, lambda: influence, bounds=(0, math.inf), unit=unit, is_scale=True)
