"""Measure the regret that is left after trying algorithms in a learner's order for a while."""

import numpy as np
import pandas as pd

from metaselect.metalearning.selection.scores import trial_order
from metaselect.metalearning.table import MetaTable
from metaselect.metalearning.targets import regrets

SHARES = np.array([0, 0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2, 0.25, 0.35, 0.5, 0.75, 1])


def loss_curve(scores: np.ndarray, table: MetaTable) -> pd.DataFrame:
    """Return the mean regret of the best algorithm tried, by the share of all the time spent.

    Until a run has finished, the first choice stands. Without times, all runs cost alike.
    """
    losses = table.losses.to_numpy()
    order = trial_order(scores, losses)
    seconds = np.ones(losses.shape) if table.seconds is None else table.seconds.to_numpy()
    seconds = np.where(np.isnan(losses), 0, np.nan_to_num(seconds))
    spent = np.take_along_axis(seconds, order, axis=1).cumsum(axis=1)
    found = np.fmin.accumulate(np.take_along_axis(regrets(losses), order, axis=1), axis=1)

    budgets = spent[:, -1:] * SHARES
    tried = (spent[:, None, :] <= budgets[:, :, None]).sum(axis=2)
    return pd.DataFrame(
        {
            "budget_share": SHARES,
            "seconds": np.nan if table.seconds is None else budgets.mean(axis=0),
            "regret": np.take_along_axis(found, np.maximum(tried - 1, 0), axis=1).mean(axis=0),
        }
    )
