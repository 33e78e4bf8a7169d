"""Measure which meta-features a learner's held-out rankings depend on."""

import numpy as np
import pandas as pd

from metaselect.metalearning.selection.holdout import Build, assign_folds, checked_scores
from metaselect.metalearning.selection.scores import rank_correlation
from metaselect.metalearning.table import MetaTable

FOLDS = 5
DRAWS = 500  # Per measure, over all datasets, so that a small table is not left to chance.


def measure_importance(build: Build, table: MetaTable, seed: int) -> pd.DataFrame:
    """Return the rank correlation that is lost when each measure is permuted, largest first."""
    folds, random = assign_folds(table, FOLDS, seed), np.random.default_rng(seed)
    repeats = min(-(-DRAWS // len(folds)), 10)
    lost = np.empty(table.features.shape)
    for fold in np.unique(folds):
        training, rows = table.take(folds != fold), np.flatnonzero(folds == fold)
        tested = table.take(np.repeat(rows, repeats))
        learner = build()
        learner.fit(training)
        donors = training.features.to_numpy()[
            random.integers(len(training.losses), size=len(tested.losses))
        ]
        values, columns = tested.features.to_numpy(), tested.features.columns
        correlations = []
        for j in range(-1, len(columns)):  # The first pass changes nothing.
            changed = np.where(np.arange(len(columns)) == j, donors, values)
            features = pd.DataFrame(changed, tested.features.index, columns)
            scores = checked_scores(learner, features, table.losses.columns)
            each = rank_correlation(scores, tested.losses.to_numpy())
            correlations.append(each.reshape(-1, repeats).mean(axis=1))
        by_pass = np.column_stack(correlations)
        lost[rows] = by_pass[:, :1] - by_pass[:, 1:]
    drops = pd.DataFrame(lost, columns=table.features.columns)
    found = pd.DataFrame({"importance": drops.mean(), "standard_error": drops.sem()})
    found = found.sort_values("importance", ascending=False, kind="stable")
    return found.rename_axis("measure").reset_index()
