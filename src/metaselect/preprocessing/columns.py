"""A typed table as one float matrix, in which nominal values are codes and NaN is missing."""

from bisect import bisect_left
from typing import Any, Self

import numpy as np
import pandas as pd

# Per column: the sorted names of a nominal attribute's codes, or None for a numeric attribute.
Levels = list[list[str] | None]


def polars_to_pandas(X: Any) -> Any:
    """Return a table of Polars or Arrow as a pandas DataFrame, and anything else as it is."""
    return X.to_pandas() if hasattr(X, "to_pandas") else X


def find_levels(X: pd.DataFrame) -> Levels:
    """Return the sorted values that occur in each nominal column.

    Any column that is not of a numeric dtype is nominal.
    """
    return [None if _is_numeric(t) else _occurring(X.iloc[:, j]) for j, t in enumerate(X.dtypes)]


class Columns:
    """A table taken apart once, so that giving it in the codes of many models costs little."""

    def __init__(self, X: pd.DataFrame, levels: Levels | None = None) -> None:
        """Parse a table. If `levels` is given, it decides which columns are nominal."""
        self.frame, self.names = X, X.columns.tolist()
        is_numeric = map(_is_numeric, X.dtypes) if levels is None else (n is None for n in levels)
        mask = np.fromiter(is_numeric, bool)
        self._numeric, self._nominal = np.flatnonzero(mask), np.flatnonzero(~mask)
        numbers = X if mask.all() else X.iloc[:, self._numeric]
        self._numbers = numbers.to_numpy(dtype=np.float64, na_value=np.nan)
        self.occurring: dict[int, list[str]] = {}  # By the position of a nominal column.
        # Each cell's place among all columns' occurring values. That of a missing one is 0.
        self._places, start = np.empty((len(self._nominal), len(X)), np.int32), 1
        for places, j in zip(self._places, self._nominal.tolist(), strict=True):
            values = _as_categorical(X.iloc[:, j])
            codes, names = values.codes, values.categories.array
            # pandas codes a missing value as -1, which picks the 0 at the end.
            place_of = np.zeros(len(names) + 1, np.int32)
            place_of[codes], place_of[-1] = 1, 0
            used = place_of.nonzero()[0]
            place_of[used] = np.arange(start, start := start + len(used))
            places[:] = place_of[codes]
            # Taking one value at a time is the quicker way for a few.
            found = map(names.__getitem__, used.tolist()) if len(used) < 9 else names[used].tolist()
            self.occurring[j] = list(map(str, found))

    def __len__(self) -> int:
        return len(self._numbers)

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of columns."""
        return len(self), len(self.names)

    def copy(self) -> Self:
        """Return the table itself, since nothing writes to it."""
        return self

    def to_frame(self) -> pd.DataFrame:
        """Return a copy of the table as a DataFrame."""
        return self.frame.copy()

    def to_codes(self, levels: Levels, unseen: float) -> np.ndarray:
        """Return a new float matrix, in which a value outside `levels` becomes `unseen`."""
        if len(self._numeric) == len(levels) == len(self.names):
            return self._numbers.copy(order="C")
        return np.ascontiguousarray(self.by_attribute(levels, unseen).T)

    def by_attribute(self, levels: Levels, unseen: float) -> np.ndarray:
        """Return `to_codes` with a row per attribute, which is quicker to make and to index."""
        if len(levels) != len(self.names):
            raise ValueError(f"X has {len(self.names)} columns, not {len(levels)}.")
        codes = [np.nan]
        for j, values in self.occurring.items():
            names = levels[j] or []
            for value in values:
                code = bisect_left(names, value)
                codes.append(code if code < len(names) and names[code] == value else unseen)
        matrix = np.empty((len(levels), len(self)))
        matrix[self._numeric] = self._numbers.T
        matrix[self._nominal] = np.array(codes).take(self._places)
        return matrix


def to_codes(X: pd.DataFrame | Columns, levels: Levels, unseen: float = np.nan) -> np.ndarray:
    """Return the table as a new C-ordered float matrix.

    A value outside `levels` becomes `unseen`.
    """
    return as_columns(X, levels).to_codes(levels, unseen)


def as_columns(X: pd.DataFrame | Columns, levels: Levels) -> Columns:
    """Return the table parsed, unless it is so already."""
    return X if isinstance(X, Columns) else Columns(X, levels)


def count_levels(levels: Levels) -> np.ndarray:
    """Return the number of values of each attribute: at least 1 if nominal, and 0 if numeric."""
    return np.array([0 if names is None else max(len(names), 1) for names in levels], np.int64)


def _is_numeric(dtype: object) -> bool:
    return getattr(dtype, "kind", "O") in "fiub"


def _occurring(column: pd.Series) -> list[str]:
    values = _as_categorical(column)
    names = values.categories.tolist()
    return sorted({str(names[code]) for code in np.unique(values.codes).tolist() if code >= 0})


def _as_categorical(column: pd.Series) -> pd.Categorical:
    values = column.array
    return values if isinstance(values, pd.Categorical) else pd.Categorical(values)
