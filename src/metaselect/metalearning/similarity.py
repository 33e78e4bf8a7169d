"""Measure how much a new dataset resembles the known ones."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from metaselect.metalearning.geometry import mean_squared_differences
from metaselect.metalearning.scaling import RankScaler
from metaselect.metalearning.table import MetaTable


class Similarity(NamedTuple):
    distances: pd.Series  # To each known dataset, nearest first; 1 is usual for two at random.
    unlike: bool
    outside: tuple[str, ...]


def similarity(table: MetaTable, new: pd.DataFrame) -> Similarity:
    """Compare one row of measures with the table, as the table's families compare with each other.

    The new dataset is unlike the known ones if it is further from the nearest than any of them is
    from another family, or if it has more measures beyond the known range than any of them has.

    Ranks stop at the ends of the known range, so the measures beyond it are counted as well.
    """
    known = table.features.loc[:, new.iloc[0].notna()]
    scaler = RankScaler().fit(known)
    if scaler.columns_.empty:
        return Similarity(pd.Series(dtype=float), False, ())
    points = scaler.transform(known)
    distances = np.sqrt(mean_squared_differences(scaler.transform(new), points)[0] / 2)
    values = known[scaler.columns_].to_numpy()
    outside = _beyond(new[scaler.columns_].to_numpy(), values)[0]

    families = pd.factorize(table.families)[0]
    unlike = False
    if families.any():
        apart = np.sqrt(mean_squared_differences(points, points) / 2)
        nearest = np.where(families[:, None] == families, np.inf, apart).min(axis=1)
        counts = [
            _beyond(values[families == f], values[families != f]).sum(axis=1)
            for f in np.unique(families)
        ]
        unlike = bool(
            distances.min() > nearest.max() or outside.sum() > np.concatenate(counts).max()
        )
    ordered = pd.Series(distances, known.index).sort_values(kind="stable")
    return Similarity(ordered, unlike, tuple(scaler.columns_[outside]))


def distances_between(new: pd.DataFrame, known: pd.DataFrame) -> pd.DataFrame:
    """Return the distance of each new dataset from each known one, as `Similarity` scales it."""
    scaler = RankScaler().fit(known)
    squares = mean_squared_differences(scaler.transform(new), scaler.transform(known))
    return pd.DataFrame(np.sqrt(squares / 2), new.index, known.index)


def _beyond(rows: np.ndarray, known: np.ndarray) -> np.ndarray:
    return (rows < np.fmin.reduce(known)) | (rows > np.fmax.reduce(known))
