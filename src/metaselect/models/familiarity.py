"""Tell whether a new row is related to the training rows, by its keys, its date or its distance."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from metaselect.data.dataset import without_text
from metaselect.data.series.attributes import as_attributes

STEADIEST = 8  # Columns by which rows are compared.
PROBES = 2000  # Related pairs of rows on which the distances are measured.
FAMILIAR_SHARE = 0.98  # The share of the related training rows that count as familiar.
_FAR = 1e6  # Mean steps. A gap or an unseen value is this far from every number.


@dataclass(eq=False)
class KnownKeys:
    """A row is familiar if a training row has the same values in these columns."""

    columns: list[str]
    hashes: np.ndarray

    @classmethod
    def fit(cls, X: pd.DataFrame, columns: list[str]) -> Self:
        """Remember a hash of each training row's values in these columns."""
        # Rows that have no key at all are not of one entity.
        return cls(columns, np.unique(_hashes(_keys(X, columns).dropna(how="all"))))

    def recognises(self, X: pd.DataFrame) -> np.ndarray:
        """Return whether each row is familiar."""
        hashes = _hashes(_keys(X, self.columns))
        return self.hashes.take(self.hashes.searchsorted(hashes), mode="clip") == hashes


@dataclass(eq=False)
class KnownPeriod:
    """A row is familiar if its date is before the last one of training, or missing."""

    column: str
    end: float

    def recognises(self, X: pd.DataFrame) -> np.ndarray:
        """Return whether each row is familiar."""
        return ~(X[self.column].to_numpy() >= self.end)


@dataclass(eq=False)
class KnownRegion:
    """A row is familiar if it is as near to a training row as related rows are to each other.

    Distance is measured on the columns that differ least between related rows, each in units of
    its mean difference between them.
    """

    levels: dict[str, list[str] | None]  # By column, its nominal values.
    steps: np.ndarray
    points: np.ndarray
    radius: float

    @classmethod
    def fit(cls, X: pd.DataFrame, first: np.ndarray, second: np.ndarray) -> Self:
        """Learn the region from the pairs of related rows at the positions `first` and `second`."""
        table, random = without_text(X), np.random.default_rng(0)
        levels = {
            name: list(dtype.categories) if isinstance(dtype, pd.CategoricalDtype) else None
            for name, dtype in table.dtypes.items()
        }
        probes = random.permutation(len(first))[:PROBES]
        first, second = first[probes], second[probes]
        own, related, unrelated = (
            pd.DataFrame(_numbers(table.iloc[rows], levels))
            for rows in (first, second, random.permutation(second))
        )
        step, spread = ((own - other).abs().mean().to_numpy() for other in (related, unrelated))
        step = np.maximum(step, spread / len(table))
        varied = np.flatnonzero(spread > 0)
        kept = varied[np.argsort(step[varied] / spread[varied], kind="stable")[:STEADIEST]]
        region = cls({name: levels[name] for name in table.columns[kept]}, step[kept], kept, 0.0)
        region.points = region._points(table)
        region.radius = float(
            np.quantile(region._distances(region.points[first], 2), FAMILIAR_SHARE)
        )
        return region

    def recognises(self, X: pd.DataFrame) -> np.ndarray:
        """Return whether each row is familiar."""
        return self._distances(self._points(X), 1, 2 * self.radius + 1e-9) <= self.radius

    def _points(self, X: pd.DataFrame) -> np.ndarray:
        # The last column keeps the search well defined in a table that has no other.
        points = np.column_stack([_numbers(X, self.levels) / self.steps, np.zeros(len(X))])
        return np.nan_to_num(points.clip(-1e100, 1e100), nan=-_FAR)

    def _distances(self, points: np.ndarray, neighbour: int, limit: float = np.inf) -> np.ndarray:
        return self._tree.query(points, [neighbour], distance_upper_bound=limit)[0][:, 0]

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self.points)


Familiarity = KnownKeys | KnownPeriod | KnownRegion


def _keys(X: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """Return these columns. A key of time series is a channel that is constant within each."""
    keys = X[columns]
    return as_attributes(keys) if len(X) and isinstance(keys.iat[0, 0], np.ndarray) else keys


def _hashes(X: pd.DataFrame) -> np.ndarray:
    """Hash the rows by value, so that neither −0 nor the order of a column's categories counts."""
    numbers = X.select_dtypes("number").columns
    plain = X.assign(
        **{name: _rounded(X[name].fillna(np.inf).to_numpy()) + 0.0 for name in numbers}
    )
    return pd.util.hash_pandas_object(plain, index=False).to_numpy()


def _rounded(numbers: np.ndarray) -> np.ndarray:
    """Round fractions to single precision, in which a copy may come. Whole numbers may be names."""
    with np.errstate(over="ignore"):
        return np.where(numbers == np.floor(numbers), numbers, numbers.astype(np.float32))


def _numbers(X: pd.DataFrame, levels: dict[str, list[str] | None]) -> np.ndarray:
    """Return these columns with each nominal value as its place in `levels`, or else NaN."""
    numbers = np.empty((len(X), len(levels)))
    for j, (name, known) in enumerate(levels.items()):
        if known is None:
            numbers[:, j] = X[name]
        else:
            places = pd.Index(known).get_indexer(X[name])
            numbers[:, j] = np.where(places < 0, np.nan, places)
    return numbers
