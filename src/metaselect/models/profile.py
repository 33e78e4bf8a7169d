"""Record how each attribute was distributed in training, and find those that have shifted."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

DRAWS = 8
BINS = 10
MIN_SHARE = 0.02  # Rarer nominal values share a bin.
MIN_STABILITY_INDEX = 0.1  # Below this, credit scoring by custom calls a population stable.
SIGNIFICANCE = 0.01  # Over all the attributes together.


@dataclass(frozen=True, eq=False)
class Distribution:
    """This holds a histogram of one attribute, and a few values spread evenly over its rows."""

    bins: list[Any]  # The upper ends of intervals, or nominal values.
    counts: list[int]  # By bin, then of all other values, then of missing ones.
    draws: list[Any]

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        """Return the distribution of a training column."""
        spread = ((np.arange(DRAWS) + 0.5) / DRAWS * len(column)).astype(np.int64)
        if isinstance(column.dtype, pd.CategoricalDtype):
            codes, levels = column.array.codes, [*column.array.categories.tolist(), None]
            common = np.bincount(codes[codes >= 0]) >= MIN_SHARE * len(column)
            bins = [levels[code] for code in np.flatnonzero(common)]
            draws = [levels[code] for code in np.sort(codes)[spread]]
        elif column.dtype.kind == "f":
            ordered = np.sort(column.to_numpy())
            known = np.count_nonzero(~np.isnan(ordered))
            ends = ordered[np.arange(1, BINS) * known // BINS] if known else np.empty(0)
            bins, draws = np.unique(ends).tolist(), ordered[spread].tolist()
        else:  # Free text has no typical value, and is not for a model file to quote.
            bins, draws = [], [None] * DRAWS
        return cls(bins, _histogram(column, bins).tolist(), draws)

    def count(self, column: pd.Series) -> np.ndarray:
        """Return the histogram of other rows, in the same bins."""
        return _histogram(column, self.bins)


# By attribute. It is empty for time series, and for a model of format 1.
Profile = dict[str, Distribution]


def profile_of(X: pd.DataFrame) -> Profile:
    """Return the distribution of each column."""
    return {name: Distribution.of(column) for name, column in X.items()}


def shifts(profile: Profile, counts: dict[str, np.ndarray]) -> dict[str, float]:
    """Return the population stability index of each attribute that has shifted, largest first.

    References
    ----------
    Yurdakul and Naranjo (2020). Statistical properties of the population stability index.
    Journal of Risk Model Validation 14(4).
    """
    from scipy.special import chdtrc

    found = {}
    for name, distribution in profile.items():
        both = np.array([distribution.counts, counts[name]])
        both = both[:, both.any(axis=0)]
        sizes = both.sum(axis=1, keepdims=True)
        # One more row, shared by the bins, keeps the logarithm of an empty one finite.
        then, now = (both + 1 / both.shape[1]) / (sizes + 1)
        index = float((now - then) @ np.log(now / then))
        chance = chdtrc(both.shape[1] - 1, index / (1 / sizes).sum())
        if index >= MIN_STABILITY_INDEX and chance < SIGNIFICANCE / len(profile):
            found[name] = index
    return dict(sorted(found.items(), key=lambda item: -item[1]))


def _histogram(column: pd.Series, bins: list) -> np.ndarray:
    if column.dtype.kind == "f":
        numbers = column.to_numpy()
        cells, is_missing = np.searchsorted(bins, numbers), np.isnan(numbers)
    else:
        cells = pd.Index(bins, dtype=object).get_indexer(column) % (len(bins) + 1)
        is_missing = column.isna().to_numpy()
    return np.bincount(np.where(is_missing, len(bins) + 1, cells), minlength=len(bins) + 2)
