"""Predict each dataset with a learner that saw nothing of its family."""

import hashlib
from collections.abc import Callable

import numpy as np
import pandas as pd

from metaselect.metalearning.table import MetaLearner, MetaTable

Build = Callable[[], MetaLearner]


def assign_folds(table: MetaTable, at_most: int, seed: int) -> np.ndarray:
    """Return a fold per family, or a scenario's own folds, merged into `at_most` if need be."""
    groups = (table.families if table.folds is None else table.folds).astype(str)
    # Dealing by name keeps the folds the same in whatever order the datasets are listed.
    dealt = sorted(set(groups), key=lambda name: hashlib.sha256(f"{seed}{name}".encode()).digest())
    return groups.map({name: i % at_most for i, name in enumerate(dealt)}).to_numpy()


def held_out_scores(build: Build, table: MetaTable, folds: np.ndarray) -> np.ndarray:
    """Return a row of scores per dataset, each from a new learner fitted on the other folds."""
    scores = np.empty(table.losses.shape)
    for fold in np.unique(folds):
        tested = folds == fold
        learner = build()
        learner.fit(table.take(~tested))
        scores[tested] = checked_scores(learner, table.features[tested], table.losses.columns)
    return scores


def checked_scores(learner: MetaLearner, features: pd.DataFrame, names: pd.Index) -> np.ndarray:
    """Return a learner's scores in the order of `names`. An algorithm without one comes last."""
    scores = learner.predict(features)
    if not isinstance(scores, pd.DataFrame) or len(scores) != len(features):
        raise ValueError("predict must return a DataFrame with a row per dataset")
    values = scores.reindex(columns=names).to_numpy(dtype=float)
    if np.isnan(values).all(axis=1).any():
        raise ValueError("predict must give scores in columns that are named after the algorithms")
    return np.where(np.isnan(values), np.inf, values)
