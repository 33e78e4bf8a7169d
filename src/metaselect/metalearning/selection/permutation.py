"""Test whether a learner does better with the true meta-features than with shuffled ones."""

from dataclasses import replace

import numpy as np

from metaselect.metalearning.selection.holdout import Build, assign_folds, held_out_scores
from metaselect.metalearning.selection.scores import chosen_regret
from metaselect.metalearning.table import MetaTable

FOLDS = 5
FEWER_FOLDS, MANY_FAMILIES = 3, 100  # Two thirds of so many are still enough to learn from.
STOP_AFTER = 5  # Once this many shuffles have done as well, more would only refine a large p-value.


def permutation_p_value(build: Build, table: MetaTable, shuffles: int, seed: int) -> float:
    """Return the chance of so low a regret if the meta-features said nothing of the results.

    Each shuffle hands the rows of meta-features to other datasets and repeats all the fitting. To
    keep that affordable, true and shuffled tables alike are split into a few folds of families, and
    the test stops early by Besag and Clifford's rule.
    """
    if not shuffles:
        return np.nan
    count = FEWER_FOLDS if table.families.nunique() > MANY_FAMILIES else FOLDS
    folds, losses = assign_folds(table, count, seed), table.losses.to_numpy()

    def regret(rows: np.ndarray) -> float:
        shuffled = replace(table, features=table.features.iloc[rows].set_axis(table.features.index))
        return chosen_regret(held_out_scores(build, shuffled, folds), losses).mean()

    observed, as_good = regret(np.arange(len(losses))), 0
    random = np.random.default_rng(seed)
    for done in range(1, shuffles + 1):
        as_good += bool(regret(random.permutation(len(losses))) <= observed)
        if as_good == STOP_AFTER:
            return as_good / done
    return (as_good + 1) / (shuffles + 1)
