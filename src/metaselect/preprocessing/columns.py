"""A typed table as one float matrix, in which nominal values are codes and NaN is missing."""

import numpy as np
import pandas as pd

# Per column: the names of a nominal attribute's codes, or None for a numeric attribute.
Levels = list[list[str] | None]


def find_levels(X: pd.DataFrame) -> Levels:
    """The sorted values that occur in each nominal column: any that is not of a numeric dtype."""
    return [None if _is_numeric(t) else _occurring(X.iloc[:, j]) for j, t in enumerate(X.dtypes)]


def to_codes(X: pd.DataFrame, levels: Levels, unseen: float = np.nan) -> np.ndarray:
    """The table as a new C-ordered float matrix. A value outside `levels` becomes `unseen`."""
    numeric = [j for j, names in enumerate(levels) if names is None]
    matrix = np.empty(X.shape)
    numbers = X if len(numeric) == len(levels) else X.iloc[:, numeric]
    matrix[:, numeric] = numbers.to_numpy(dtype=np.float64, na_value=np.nan)
    for j, names in enumerate(levels):
        if names is not None:
            values = _as_categorical(X.iloc[:, j])
            code_of = {name: code for code, name in enumerate(names)}
            recoded = [code_of.get(str(value), unseen) for value in values.categories.tolist()]
            # pandas codes a missing value as -1, which picks the NaN at the end.
            matrix[:, j] = np.array([*recoded, np.nan])[values.codes]
    return matrix


def count_levels(levels: Levels) -> np.ndarray:
    """The number of values of each nominal attribute, at least 1; 0 marks a numeric attribute."""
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
