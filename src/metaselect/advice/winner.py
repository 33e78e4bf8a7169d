"""Which algorithm is the best alone, and how the others compare with it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from metaselect.advice.race import Entrant, Race
from metaselect.evaluation.losses import LOSSES, Loss
from metaselect.evaluation.outcomes import Outcomes
from metaselect.models.decision import decided, decision_costs


def alone(probabilities: np.ndarray, base: Outcomes, loss: Loss) -> Outcomes:
    """One algorithm's outcomes on the first rows of `base`, under the threshold that suits it."""
    outcomes = replace(rows_of(base, slice(len(probabilities))), scores=probabilities)
    return decided(outcomes, decision_costs(loss, outcomes))


def best_of(members: np.ndarray, base: Outcomes, loss: Loss) -> int:
    """By the metric, and among equals by log loss."""
    each = [alone(probabilities, base, loss) for probabilities in members]
    keys = [[key.as_loss(key.value(o)) for o in each] for key in (LOSSES["log_loss"], loss)]
    return int(np.lexsort(keys)[0])


def rows_of(outcomes: Outcomes, rows: np.ndarray | slice) -> Outcomes:
    return replace(
        outcomes,
        truth=outcomes.truth[rows],
        scores=outcomes.scores[rows],
        decided=outcomes.decided[rows],
        groups=None if outcomes.groups is None else outcomes.groups[rows],
    )


def results(race: Race, winner: Entrant, base: Outcomes, loss: Loss) -> pd.DataFrame:
    """Entrants that ran fewer folds are set beside the winner on those folds, and come after it."""
    error, rows = LOSSES["error"], {}
    best = alone(winner.probabilities, base, loss)
    for entrant in race.entrants.values():
        row = {"folds": len(entrant.fits), "seconds": entrant.seconds, "reason": entrant.failure}
        if entrant.fits and not entrant.failure:
            own = alone(entrant.probabilities[: len(base.truth)], base, loss)
            shared = rows_of(best, slice(len(own.truth)))
            measured = error.estimate(own)
            row |= {"error": measured.value, "error_low": measured.low, "error_high": measured.high}
            for column, key in ("estimate", error), ("loss", loss):
                value = key.value(best) + key.value(own) - key.value(shared)
                row[column] = max(key.as_loss(value), 0)
        rows[entrant.name] = row
    columns = ["loss", "error", "error_low", "error_high", "estimate", "folds", "seconds", "reason"]
    table = pd.DataFrame.from_dict(rows, orient="index").reindex(columns=columns)
    return table.iloc[np.lexsort((table["loss"], table.index != winner.name))]
