"""Which algorithm is the best alone, and how the others compare with it."""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd

from metaselect.race.entrants import Entrant
from metaselect.race.policy import POLICY
from metaselect.targets.losses import LOSSES, Loss
from metaselect.targets.outcomes import Outcomes

TINY = 1e-9  # So that rounding sets no two equal algorithms apart.


def member_outcomes(scores: np.ndarray, base: Outcomes, loss: Loss) -> Outcomes:
    """Return one algorithm's outcomes on the first rows of `base`, decided as suits the loss."""
    return loss.decided(base.take(slice(len(scores))), scores)


def best_of(members: np.ndarray, base: Outcomes, loss: Loss) -> int:
    """Return the position of the winner.

    `members` has each algorithm's scores for the rows of `base`, in the forecast's order.
    The metric decides. A lead within noise yields to the squared error, which is steadier, and a
    lead in that which is within noise yields to the forecast.
    """
    tied = _within_noise([row_losses(each, base, loss) for each in members], base.groups)
    squares = [base.evened(base.target.squared_errors(members[j], base.truth)) for j in tied]
    return int(tied[_within_noise(squares, base.groups)[0]])


def _within_noise(losses: list[np.ndarray], groups: np.ndarray | None) -> np.ndarray:
    least = min(losses, key=lambda each: each.mean())
    return np.flatnonzero(
        [standard_errors_behind(each, least, groups) <= POLICY.tie for each in losses]
    )


def row_losses(scores: np.ndarray, base: Outcomes, loss: Loss) -> np.ndarray:
    """Return a loss for each row, such that their mean is the metric's and varies as it does.

    The squared error stands in for a metric that these rows leave undefined.
    """
    outcomes = member_outcomes(scores, base, loss)
    if (statistic := loss.statistic(outcomes)) is None:
        return outcomes.evened(base.target.squared_errors(scores, outcomes.truth))
    influence = statistic.influence()
    return loss.as_loss(statistic.value + influence - influence.mean())


def standard_errors_behind(own: np.ndarray, others: np.ndarray, groups: np.ndarray | None) -> float:
    """Return how far one algorithm's mean loss is above another's, compared row by row.

    The rows of one group count as one observation.
    """
    excess = own - others
    deviations = excess - excess.mean()
    if groups is not None:
        deviations = np.bincount(np.unique(groups, return_inverse=True)[1], deviations)
    return float(excess.sum() / (math.sqrt(np.square(deviations).sum()) + TINY))


def results(
    entrants: Iterable[Entrant], winner: Entrant, base: Outcomes, loss: Loss
) -> pd.DataFrame:
    """Return a row of scores for each entrant, with the winner first and the others by their loss.

    An entrant that ran fewer folds is scored by its distance from the winner on those folds.
    """
    error, rows = LOSSES[base.target.metrics[0]], {}
    best = member_outcomes(winner.scores, base, loss)
    for entrant in entrants:
        row = {"folds": len(entrant.fits), "seconds": entrant.seconds, "reason": entrant.failure}
        if entrant.fits and not entrant.failure:
            own = member_outcomes(entrant.scores[: len(base.truth)], base, loss)
            shared = best.take(slice(len(own.truth)))
            measured = error.estimate(own)
            row |= {"error": measured.value, "error_low": measured.low, "error_high": measured.high}
            for column, key in ("estimate", error), ("loss", loss):
                value = key.value(best) + key.value(own) - key.value(shared)
                row[column] = value if key.function else max(key.as_loss(value), 0)
        rows[entrant.name] = row
    columns = ["loss", "error", "error_low", "error_high", "estimate", "folds", "seconds", "reason"]
    table = pd.DataFrame.from_dict(rows, orient="index").reindex(columns=columns)
    return table.iloc[np.lexsort((table["loss"], table.index != winner.name))]
