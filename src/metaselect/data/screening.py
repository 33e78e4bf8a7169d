"""Columns that are useless or harmful to learn from."""

import re
from collections import defaultdict
from collections.abc import Collection

import numpy as np
import pandas as pd

from metaselect.data.table import listed

MIN_ROWS = 20  # With fewer, any column may look like an identifier.
UNIQUE_SHARE = 0.9
SAMPLE = 1000  # Rows in which to look for a column that gives the class away.
LEAK_SHARE = 0.02  # Of the mistakes that chance would make.

_INDEX_NAME = re.compile(r"Unnamed: \d+(\.\d+)?")
_ID_NAME = re.compile(r"(?i:(.*[\W_])?id|index|row|#)|.*[a-z](Id|ID)")


def screen(X: pd.DataFrame, y: np.ndarray, keep: Collection[str]) -> tuple[pd.DataFrame, list[str]]:
    """The table without empty columns and identifiers, except those in `keep`, and notes."""
    dropped: dict[str, list[str]] = defaultdict(list)
    noted: dict[str, list[str]] = defaultdict(list)
    sample = np.random.default_rng(0).permutation(len(X))[:SAMPLE]
    classes = y[sample]
    by_chance = len(sample) * (1 - np.sum((np.bincount(classes) / len(sample)) ** 2))
    for position, (name, values, nominal) in enumerate(_as_floats(X)):
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        if np.isnan(low):
            dropped["Left out as empty: {}."].append(name)
        elif low == high:
            noted["Constant, and so of no use: {}."].append(name)
        elif name not in keep and X.shape[1] > 1 and _identifies(name, values, nominal, position):
            dropped[
                "Left out as identifiers or free text: {}. List one under `types` to keep it."
            ].append(name)
        elif (
            by_chance >= 8
            and _surprises(values[sample], classes, nominal) <= LEAK_SHARE * by_chance
        ):
            noted[
                "{} alone gives the class away. If it is not known before the class is, `ignore` it."
            ].append(name)
    notes = [note.format(listed(names)) for note, names in (dropped | noted).items()]
    return X.drop(columns=[name for names in dropped.values() for name in names]), notes


def _as_floats(X: pd.DataFrame) -> list[tuple[str, np.ndarray, bool]]:
    """Each column's name, its numbers or codes, and whether it is nominal."""
    numeric = X.select_dtypes("float64")
    numbers = dict(zip(numeric.columns.tolist(), numeric.to_numpy().T, strict=True))
    return [
        (name, numbers[name], False) if name in numbers else (name, _codes(X[name]), True)
        for name in X.columns.tolist()
    ]


def _codes(column: pd.Series) -> np.ndarray:
    codes = column.array.codes
    return np.where(codes < 0, np.nan, codes)


def _identifies(name: str, values: np.ndarray, nominal: bool, position: int) -> bool:
    if nominal:
        present = np.count_nonzero(~np.isnan(values))
        enough = 1 if _INDEX_NAME.fullmatch(name) else MIN_ROWS
        return present >= enough and np.nanmax(values) + 1 > UNIQUE_SHARE * present
    if _INDEX_NAME.fullmatch(name) and position < 2:
        return not (values % 1).any()
    if len(values) < MIN_ROWS:
        return False
    if _ID_NAME.fullmatch(name):
        return not (values % 1).any() and len(np.unique(values)) > UNIQUE_SHARE * len(values)
    # A row number in a file that is sorted by class would predict it.
    return position == 0 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _surprises(values: np.ndarray, y: np.ndarray, nominal: bool) -> float:
    """How often the class changes, along the sorted column, where a giveaway would not let it."""
    order = np.argsort(values, kind="stable")
    values, changes = values[order], np.diff(y[order]) != 0
    steps = (np.diff(values) != 0) & ~np.isnan(values[:-1])
    if steps.sum() < len(values) / 10:
        return np.count_nonzero(changes & ~steps)
    if nominal:
        return np.inf  # Too few rows per value to tell.
    return np.count_nonzero(changes) - (np.count_nonzero(np.bincount(y)) - 1)
