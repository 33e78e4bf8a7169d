"""Each loss as a statistic: its value, and every prediction's influence on it."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from metaselect.targets.outcomes import Outcomes
from metaselect.targets.uncertainty import Statistic

LEAST_PROBABILITY = 1e-15


def example_costs(truth: np.ndarray, decided: np.ndarray, costs: np.ndarray | None) -> np.ndarray:
    return (truth != decided).astype(np.float64) if costs is None else costs[truth, decided]


def error(outcomes: Outcomes) -> Statistic:
    """The share of mistakes, or the mean cost where there are costs."""
    costs = outcomes.target.costs
    losses = example_costs(outcomes.truth, outcomes.decided, costs)
    if costs is None or not costs.any():
        return Statistic(losses.mean(), lambda: losses)
    bounds, unit = (min(costs.min(), 0), max(costs.max(), 0)), np.abs(costs[costs != 0]).min()
    return Statistic(losses.mean(), lambda: losses, bounds=bounds, unit=unit)


def balanced_error(outcomes: Outcomes) -> Statistic:
    """The mean of the classes' error rates."""
    truth, wrong = outcomes.truth, outcomes.truth != outcomes.decided
    rates = tuple(_rate(truth == c, wrong) for c in np.flatnonzero(np.bincount(truth)))
    return _mean(rates)._replace(parts=rates)


def log_loss(outcomes: Outcomes) -> Statistic:
    """The mean of −ln p, for the probability p given to the true class."""
    given = outcomes.scores[np.arange(len(outcomes.truth)), outcomes.truth]
    losses = -np.log(np.clip(given, LEAST_PROBABILITY, 1))
    return Statistic(losses.mean(), lambda: losses, bounds=(0, math.inf))


def auroc(outcomes: Outcomes) -> Statistic | None:
    """The area under the ROC curve, as the mean over classes of each against the rest.

    References
    ----------
    DeLong, DeLong and Clarke-Pearson (1988). Comparing the areas under two or more correlated
    receiver operating characteristic curves. Biometrics 44(3).
    """
    present = np.flatnonzero(np.bincount(outcomes.truth))
    if len(present) < 2:
        return None
    return _mean(_area(outcomes.truth == c, outcomes.scores[:, c]) for c in present)


def average_precision(outcomes: Outcomes) -> Statistic | None:
    """The mean, over the positive examples, of the precision among all that score as high."""
    return _over_positives(outcomes, _average_precision, lambda c: outcomes.scores[:, c])


def f1(outcomes: Outcomes) -> Statistic | None:
    """The harmonic mean of precision and recall."""
    return _over_positives(outcomes, _f1, lambda c: outcomes.decided == c)


def _over_positives(
    outcomes: Outcomes,
    measure: Callable[[np.ndarray, np.ndarray], Statistic],
    predictions_for: Callable[[int], np.ndarray],
) -> Statistic | None:
    truth, positive = outcomes.truth, outcomes.target.positive
    labels = [c for c in np.flatnonzero(np.bincount(truth)).tolist() if positive in (None, c)]
    return _mean(measure(truth == c, predictions_for(c)) for c in labels) if labels else None


def _mean(statistics: Iterable[Statistic]) -> Statistic:
    parts = list(statistics)
    return Statistic(
        float(np.mean([part.value for part in parts])),
        lambda: np.divide(sum(part.influence() for part in parts), len(parts)),
        trials=min(len(parts) ** 2 / sum(1 / part.trials for part in parts), 1),
    )


def _rate(member: np.ndarray, wrong: np.ndarray) -> Statistic:
    rate, share = wrong[member].mean(), member.mean()
    return Statistic(rate, lambda: member * (wrong - rate) / share, trials=share)


def _area(member: np.ndarray, scores: np.ndarray) -> Statistic:
    wins, share = _share_below(scores[member], scores[~member]), member.mean()
    area = wins.mean()

    def influence() -> np.ndarray:
        values = np.empty(len(member))
        values[member] = (wins - area) / share
        values[~member] = (1 - _share_below(scores[~member], scores[member]) - area) / (1 - share)
        return values

    return Statistic(area, influence, trials=share * (1 - share))


def _average_precision(member: np.ndarray, scores: np.ndarray) -> Statistic:
    thresholds = np.sort(scores[member])
    retrieved = len(scores) - np.searchsorted(np.sort(scores), thresholds)
    precisions = (len(thresholds) - np.searchsorted(thresholds, thresholds)) / retrieved
    value = precisions.mean()

    def influence() -> np.ndarray:
        # An example moves the precision at every threshold that it reaches.
        reached = np.searchsorted(thresholds, scores, "right")
        gains = np.r_[0, np.cumsum(1 / retrieved)][reached]
        dilution = np.r_[0, np.cumsum(precisions / retrieved)][reached]
        return (member * (precisions[reached - 1] - value + gains) - dilution) / member.mean()

    return Statistic(value, influence, trials=member.mean())


def _f1(member: np.ndarray, chosen: np.ndarray) -> Statistic:
    hits, size = 2.0 * (member & chosen), member.astype(np.float64) + chosen
    value = hits.sum() / size.sum()
    return Statistic(value, lambda: (hits - value * size) / size.mean(), trials=size.mean() / 2)


def _share_below(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each value, the share of `others` below it, with a tie counting half."""
    others = np.sort(others)
    below, not_above = np.searchsorted(others, values), np.searchsorted(others, values, "right")
    return (below + not_above) / (2 * len(others))
