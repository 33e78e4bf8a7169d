"""A user's own function as a loss, with a standard error from the jackknife."""

import inspect
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from metaselect.errors import InputError
from metaselect.numerics.sampling import weighted_resample
from metaselect.targets.outcomes import Outcomes
from metaselect.targets.uncertainty import Statistic

PARTS = 30  # Of the rows, each of which is left out in turn.


def own_statistic(
    function: Callable[..., Any], outcomes: Outcomes, labels: np.ndarray | None, takes_scores: bool
) -> Statistic | None:
    """Return the function's value, or None if that is not finite.

    `labels` are the classes as the user knows them. The function is given `sample_weight` if there
    are weights and it names that parameter, and otherwise a weighted resample.

    References
    ----------
    Kott (2001). The delete-a-group jackknife. Journal of Official Statistics 17(4).
    """
    truth, predicted = outcomes.truth, outcomes.decided
    if labels is not None:
        truth, predicted = labels[truth], labels[predicted]
        if takes_scores and len(labels) == 2:
            predicted = outcomes.scores[:, outcomes.target.positive]
        elif takes_scores:
            predicted = outcomes.scores[:, np.argsort(labels)]
    every, columns = np.arange(len(truth)), {}
    if outcomes.weights is not None and "sample_weight" in inspect.signature(function).parameters:
        columns["sample_weight"] = outcomes.weights
    elif outcomes.weights is not None:
        every = weighted_resample(outcomes.weights, np.random.default_rng(0), 5 * len(truth))

    def value_on(rows: np.ndarray) -> float:
        try:
            more = {key: column[rows] for key, column in columns.items()}
            return float(function(truth[rows], predicted[rows], **more))
        except Exception as error:
            name = getattr(function, "__name__", "of your own")
            raise InputError(f"the metric {name} failed: {type(error).__name__}: {error}") from None

    def influence() -> np.ndarray:
        units = np.arange(len(truth)) if outcomes.groups is None else outcomes.groups
        distinct, codes = np.unique(units, return_inverse=True)
        count = min(PARTS, len(distinct))
        if count < 2:
            return np.zeros(len(truth))
        parts = np.random.default_rng(0).permutation(len(distinct))[codes] % count
        values = np.array([_or_nan(value_on, every[parts[every] != part]) for part in range(count)])
        values = np.where(np.isfinite(values), values, value)
        # A part stands for many units, whose chances have largely cancelled out in it.
        return ((count - 1) * (values.mean() - values) * math.sqrt(len(distinct) / count))[parts]

    if not math.isfinite(value := value_on(every)):
        return None
    return Statistic(value, influence, bounds=(-math.inf, math.inf), unit=1e-9)


def _or_nan(value_on: Callable[[np.ndarray], float], rows: np.ndarray) -> float:
    """Return NaN where the function fails on some rows, as it may once a rare class is gone."""
    try:
        return value_on(rows)
    except InputError:
        return math.nan
