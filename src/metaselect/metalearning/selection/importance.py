"""Measure which meta-features a learner's held-out rankings depend on."""

import numpy as np
import pandas as pd

from metaselect.metalearning.selection.holdout import Build, assign_folds, checked_scores
from metaselect.metalearning.selection.scores import rank_correlation
from metaselect.metalearning.table import MetaTable

FOLDS = 5
SEPARATOR = " | "  # Between the names in `same_as`.
DRAWS = 500  # Per measure, over all datasets, so that a small table is not left to chance.


def measure_importance(build: Build, table: MetaTable, seed: int) -> pd.DataFrame:
    """Return the rank correlation that is lost when each measure is permuted, largest first.

    Measures that are the same under several names would stand in for each other. So they are
    permuted together and share a row, whose `same_as` has the further names.
    """
    alike = same_measures(table.features)
    folds, random = assign_folds(table, FOLDS, seed), np.random.default_rng(seed)
    repeats = min(-(-DRAWS // len(folds)), 10)
    lost = np.empty((len(folds), len(alike)))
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
        for names in ([], *alike):  # The first pass changes nothing.
            changed = np.where(columns.isin(names), donors, values)
            features = pd.DataFrame(changed, tested.features.index, columns)
            scores = checked_scores(learner, features, table.losses.columns)
            each = rank_correlation(scores, tested.losses.to_numpy())
            correlations.append(each.reshape(-1, repeats).mean(axis=1))
        by_pass = np.column_stack(correlations)
        lost[rows] = by_pass[:, :1] - by_pass[:, 1:]
    drops = pd.DataFrame(lost, columns=[names[0] for names in alike])
    found = pd.DataFrame({"importance": drops.mean(), "standard_error": drops.sem()})
    found["same_as"] = [SEPARATOR.join(names[1:]) for names in alike]
    found = found.sort_values("importance", ascending=False, kind="stable")
    return found.rename_axis("measure").reset_index()


def same_measures(features: pd.DataFrame) -> list[list[str]]:
    """Return the names in sets that put the datasets in one order, or in its reverse.

    A count, its logarithm and its reciprocal are thus one measure.
    """
    fractions, exponents = np.frexp(features.to_numpy(dtype=float))
    rounded = pd.DataFrame(np.ldexp(fractions.round(9), exponents))
    rising, falling = (rounded.rank(ascending=up).fillna(0).to_numpy().T for up in (True, False))
    sets: dict[bytes, list[str]] = {}
    for name, up, down in zip(features, rising, falling, strict=True):
        sets.setdefault(min(up.tobytes(), down.tobytes()), []).append(name)
    return list(sets.values())
