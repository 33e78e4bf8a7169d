"""Score a learner's ranking on each dataset."""

import numpy as np
import pandas as pd

from metaselect.metalearning.table import MetaTable
from metaselect.metalearning.targets import impute, regrets, scaled_ranks


def trial_order(scores: np.ndarray, losses: np.ndarray) -> np.ndarray:
    """Return each dataset's algorithms in order of score, with those that have no result last."""
    return np.lexsort((scores, np.isnan(losses)))


def chosen_regret(scores: np.ndarray, losses: np.ndarray) -> np.ndarray:
    return regrets(losses)[np.arange(len(losses)), trial_order(scores, losses)[:, 0]]


def hindsight_regret(losses: np.ndarray) -> np.ndarray:
    """Return the regrets of the one algorithm that is best on these very datasets.

    Where two nearly tie, leaving out a dataset that favours one makes the other the single best.
    The held-out single best is then too easy to beat, and this is the fairer baseline.
    """
    means = impute(regrets(losses)).mean(axis=0)
    return chosen_regret(np.tile(means, (len(losses), 1)), losses)


def rank_correlation(scores: np.ndarray, losses: np.ndarray) -> np.ndarray:
    """Return Spearman's correlation over the algorithms with results, or NaN if they all tie."""
    actual = np.nan_to_num(scaled_ranks(losses) - 0.5)
    predicted = np.nan_to_num(scaled_ranks(np.where(np.isnan(losses), np.nan, scores)) - 0.5)
    spread = np.linalg.norm(actual, axis=1) * np.linalg.norm(predicted, axis=1)
    correlation = (actual * predicted).sum(axis=1) / np.where(spread > 0, spread, 1)
    return np.where(actual.any(axis=1), correlation, np.nan)


def choices(scores: np.ndarray, table: MetaTable, top_k: int) -> pd.DataFrame:
    """Return a row per dataset, with the chosen algorithm and the scores of the ranking."""
    losses, names = table.losses.to_numpy(), table.losses.columns
    order, rows = trial_order(scores, losses), np.arange(len(losses))
    ordered = np.take_along_axis(regrets(losses), order, axis=1)
    return pd.DataFrame(
        {
            "dataset": table.losses.index,
            "family": table.families.to_numpy(),
            "chosen": names[order[:, 0]],
            "best": names[np.nanargmin(losses, axis=1)],
            "regret": ordered[:, 0],
            "norm_regret": table.norm_errors.to_numpy()[rows, order[:, 0]],
            "rank_correlation": rank_correlation(scores, losses),
            "top_1": ordered[:, 0] == 0,
            "top_k": (ordered[:, :top_k] == 0).any(axis=1),
            "first_choice_failed": np.isnan(losses[rows, scores.argmin(axis=1)]),
        }
    )


def gap_closed(regret: np.ndarray | float, baseline: np.ndarray | float) -> np.ndarray:
    """Return the share of the gap from the baseline to the oracle that is closed, or NaN."""
    return 1 - regret / np.where(np.greater(baseline, 0), baseline, np.nan)
