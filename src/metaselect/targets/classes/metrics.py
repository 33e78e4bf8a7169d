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
    losses = outcomes.evened(example_costs(outcomes.truth, outcomes.decided, costs))
    if costs is None or not costs.any():
        return Statistic(losses.mean(), lambda: losses)
    bounds, unit = (min(costs.min(), 0), max(costs.max(), 0)), np.abs(costs[costs != 0]).min()
    return Statistic(losses.mean(), lambda: losses, bounds=bounds, unit=unit)


def accuracy(outcomes: Outcomes) -> Statistic:
    """The share of the rows that are given their own class."""
    hits = outcomes.evened(1 - example_costs(outcomes.truth, outcomes.decided, None))
    return Statistic(hits.mean(), lambda: hits)


def balanced_error(outcomes: Outcomes) -> Statistic:
    """The mean of the classes' error rates."""
    truth, wrong = outcomes.truth, outcomes.truth != outcomes.decided
    weights = outcomes.row_weights
    rates = tuple(_rate(weights * (truth == c), wrong) for c in np.flatnonzero(np.bincount(truth)))
    return _mean(rates)._replace(parts=rates)


def log_loss(outcomes: Outcomes) -> Statistic:
    """The mean of −ln p, for the probability p given to the true class."""
    given = outcomes.scores[np.arange(len(outcomes.truth)), outcomes.truth]
    losses = outcomes.evened(-np.log(np.clip(given, LEAST_PROBABILITY, 1)))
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
    weights = outcomes.row_weights
    return _mean(_area(outcomes.truth == c, outcomes.scores[:, c], weights) for c in present)


def average_precision(outcomes: Outcomes) -> Statistic | None:
    """The mean, over the positive examples, of the precision among all that score as high."""
    return _over_positives(outcomes, _average_precision, lambda c: outcomes.scores[:, c])


def f1(outcomes: Outcomes) -> Statistic | None:
    """The harmonic mean of precision and recall."""
    return _over_positives(outcomes, _f1, lambda c: outcomes.decided == c)


def precision(outcomes: Outcomes) -> Statistic | None:
    """The share of the rows that are given a class which have it. It is undefined if none is."""
    if (positive := outcomes.target.positive) is not None and positive not in outcomes.decided:
        return None
    return _over_positives(outcomes, _precision, lambda c: outcomes.decided == c)


def recall(outcomes: Outcomes) -> Statistic | None:
    """The share of the rows of a class that are given it."""
    return _over_positives(
        outcomes,
        lambda member, chosen, weights: _rate(weights * member, chosen),
        lambda c: outcomes.decided == c,
    )


def mcc(outcomes: Outcomes) -> Statistic:
    """Matthews's correlation of the true and the given classes, or 0 if either never varies.

    References
    ----------
    Gorodkin (2004). Comparing two K-category assignments by a K-category correlation coefficient.
    Computational Biology and Chemistry 28(5).
    """
    truth, decided, weights = outcomes.truth, outcomes.decided, outcomes.row_weights
    width = max(truth.max(), decided.max()) + 1
    true, said = (np.bincount(codes, weights, width) / len(truth) for codes in (truth, decided))
    hits, spreads = truth == decided, (1 - true @ true, 1 - said @ said)
    if min(spreads) < 1e-12:
        return Statistic(0.0, lambda: np.zeros(len(truth)), bounds=(-1, 1))
    scale = math.sqrt(spreads[0] * spreads[1])
    value = float(np.clip(((weights * hits).mean() - true @ said) / scale, -1, 1))

    def influence() -> np.ndarray:
        shrinking = true[truth] / spreads[0] + said[decided] / spreads[1]
        return outcomes.evened((hits - said[truth] - true[decided]) / scale + value * shrinking)

    return Statistic(value, influence, trials=min(2 * float(spreads[0]), 1), bounds=(-1, 1))


def _over_positives(
    outcomes: Outcomes,
    measure: Callable[[np.ndarray, np.ndarray, np.ndarray], Statistic],
    predictions_for: Callable[[int], np.ndarray],
) -> Statistic | None:
    truth, positive, weights = outcomes.truth, outcomes.target.positive, outcomes.row_weights
    labels = [c for c in np.flatnonzero(np.bincount(truth)).tolist() if positive in (None, c)]
    return (
        _mean(measure(truth == c, predictions_for(c), weights) for c in labels) if labels else None
    )


def _mean(statistics: Iterable[Statistic]) -> Statistic:
    parts = list(statistics)
    return Statistic(
        float(np.mean([part.value for part in parts])),
        lambda: np.divide(sum(part.influence() for part in parts), len(parts)),
        trials=min(len(parts) ** 2 / sum(1 / part.trials for part in parts), 1),
    )


def _rate(weights: np.ndarray, events: np.ndarray) -> Statistic:
    """Return the share of the events among the rows that have a weight."""
    share = weights.mean()
    rate = (weights * events).mean() / share
    return Statistic(rate, lambda: weights * (events - rate) / share, trials=(weights > 0).mean())


def _precision(member: np.ndarray, chosen: np.ndarray, weights: np.ndarray) -> Statistic:
    # In a mean over classes, one that is never given counts as 0.
    return _rate(weights * (chosen if chosen.any() else member), member & chosen)


def _area(member: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> Statistic:
    codes = np.unique(scores, return_inverse=True)[1]
    own, others = weights * member, weights * ~member
    wins, share = _share_below(codes, others), member.mean()
    area = own @ wins / own.sum()

    def influence() -> np.ndarray:
        defeats = 1 - _share_below(codes, own)
        return own * (wins - area) / own.mean() + others * (defeats - area) / others.mean()

    return Statistic(area, influence, trials=share * (1 - share))


def _average_precision(member: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> Statistic:
    codes, own = np.unique(scores, return_inverse=True)[1], weights * member
    found = np.bincount(codes, own)
    retrieved = np.cumsum(np.bincount(codes, weights)[::-1])[::-1]
    precisions = np.cumsum(found[::-1])[::-1] / retrieved
    value = found @ precisions / found.sum()

    def influence() -> np.ndarray:
        # An example moves the precision at every threshold that it reaches.
        gains = np.cumsum(found / retrieved)[codes]
        dilution = np.cumsum(found * precisions / retrieved)[codes]
        return (own * (precisions[codes] - value + gains) - weights * dilution) / own.mean()

    return Statistic(value, influence, trials=member.mean())


def _f1(member: np.ndarray, chosen: np.ndarray, weights: np.ndarray) -> Statistic:
    involved = member.astype(np.float64) + chosen
    hits, size = 2 * weights * (member & chosen), weights * involved
    value = hits.sum() / size.sum()
    return Statistic(value, lambda: (hits - value * size) / size.mean(), trials=involved.mean() / 2)


def _share_below(codes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each row, the share of the weight that has a lower code, with a tie counting half."""
    totals = np.bincount(codes, weights)
    return ((np.cumsum(totals) - totals / 2) / totals.sum())[codes]
