"""A table as plain columns, and what the searches for dependent rows ask of them."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from metaselect.data.dataset import text_columns

AGREEMENT = 0.2  # Where the classes of like rows agree less, learning them by heart gains little.
MAX_COLUMNS = 48
FILLER_SHARE = 0.05  # A value in more of the rows than this,
FILLER_RATIO = 20  # and so many times the usual value's, stands for "none" and joins no rows.
_MIX = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class Cells:
    """A table's values, with its rows in an order that depends on their content alone.

    Whatever is found in them is therefore the same, however the file was sorted.
    """

    values: np.ndarray  # A row per column: numbers, or codes, with infinity for a gap.
    y: np.ndarray
    positions: np.ndarray  # For each row of the table, its place here.
    names: np.ndarray
    numeric: np.ndarray  # Masks of the columns.
    text: np.ndarray
    dates: np.ndarray

    @classmethod
    def of(cls, X: pd.DataFrame, y: np.ndarray) -> Self:
        """Return the cells of a table whose rows have the classes `y`."""
        numeric = np.array([dtype.kind in "fiub" for dtype in X.dtypes], bool)
        values = np.empty(X.shape[::-1])
        values[numeric] = X.loc[:, numeric].to_numpy(np.float64).T
        for j in np.flatnonzero(~numeric):
            codes = pd.Categorical(X.iloc[:, j]).codes
            values[j] = np.where(codes < 0, np.inf, codes)
        values[np.isnan(values)] = np.inf
        rows = np.argsort(_hashes([*values, y]))
        for column in values:
            column[:] = column[rows]
        positions = np.empty_like(rows)
        positions[rows] = np.arange(len(rows))
        text, dates = (X.columns.isin(of) for of in (text_columns(X), X.attrs.get("dates", ())))
        return cls(values, y[rows], positions, X.columns.to_numpy(), numeric, text, dates)

    def some_columns(self, random: np.random.Generator) -> np.ndarray:
        """Return the columns that are worth searching.

        Those are all of a narrow table's. Of a wide one they are the nominal and outer ones, and a
        sample.
        """
        columns = np.arange(len(self.values))
        likely = ~self.numeric | (columns < 3) | (columns >= len(columns) - 2)
        return np.sort(np.argsort(random.random(len(columns)) - likely)[:MAX_COLUMNS])

    def patterns(self, columns: np.ndarray) -> np.ndarray:
        """Return a code per row, equal for rows that agree in these columns."""
        return pd.factorize(_hashes([self.values[j] for j in columns]))[0]

    def class_agreement(self, first: np.ndarray, second: np.ndarray) -> float:
        """Return Cohen's kappa of the classes of pairs of rows: 0 by chance, near 1 at best."""
        shares = np.bincount(self.y) / len(self.y)
        by_chance = len(first) * (1 - shares @ shares)
        # One imagined disagreement keeps a few pairs, or a rare class, from looking certain.
        return 1 - (np.sum(self.y[first] != self.y[second]) + 1) / (by_chance + 1)

    def agreement_within(self, groups: np.ndarray) -> float:
        """Return the `class_agreement` of each row with one of its group."""
        rows = np.arange(len(groups))
        others = np.empty(groups.max() + 1, np.int64)
        others[groups] = rows
        rows = rows[others[groups] != rows]
        return self.class_agreement(rows, others[groups[rows]])

    def share_of_class(self, groups: np.ndarray) -> float:
        """Return how much of its class a row's group holds, on average.

        A training part lacks that much.
        """
        parts = pd.factorize(groups * (self.y.max() + 1) + self.y)[0]
        return float(np.mean(np.bincount(parts)[parts] / np.bincount(self.y)[self.y]))


class Related(NamedTuple):
    """Rows that belong together."""

    groups: np.ndarray  # A code for each row of the `Cells`.
    key: tuple[str, ...] = ()  # The columns in which a group's rows are equal, if there are any.


def _hashes(columns: list[np.ndarray]) -> np.ndarray:
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        hashes ^= (column + 0.0).view(np.uint64)  # The sum turns −0 into 0.
        hashes ^= hashes >> np.uint64(32)
        hashes *= _MIX
    return hashes


def as_groups(values: np.ndarray) -> np.ndarray:
    """Return a code per value.

    A row is by itself if it has a gap, or a value too common to be a name.
    """
    codes = pd.factorize(values)[0]
    counts = np.bincount(codes)
    limit = max(FILLER_SHARE * len(codes), FILLER_RATIO * np.median(counts))
    alone = (counts[codes] > limit) | np.isinf(values)
    return (
        pd.factorize(np.where(alone, -1 - np.arange(len(codes)), codes))[0]
        if alone.any()
        else codes
    )


def one_of_each(codes: np.ndarray, shuffled: np.ndarray) -> np.ndarray:
    """Return the sorted positions of one row per code: the last that `shuffled` lists."""
    chosen = np.empty(codes.max() + 1, np.int64)
    chosen[codes[shuffled]] = shuffled
    return np.sort(chosen)


def repeated_share(codes: np.ndarray) -> float:
    """Return the share of the rows whose code is also another row's."""
    return float(np.mean(np.bincount(codes)[codes] > 1))


def at_most(count: int, of: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return a random choice of at most so many items, in their order."""
    return of if len(of) <= count else of[np.sort(random.choice(len(of), count, replace=False))]
