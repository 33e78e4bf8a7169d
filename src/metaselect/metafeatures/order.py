"""Put rows, columns and classes in an order that follows from a table's content alone.

Measures sample rows and break ties by position. In this order they give the same values however
the file was sorted and whatever its classes are called.
"""

import numpy as np

ROUNDS = 2  # The second tells apart rows that hold the same ranks in different columns.


def rank(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return how many distinct values, and how many cells, of its column are below each cell.

    `columns` has a row per attribute. Missing values tie with each other, above all numbers.
    """
    columns = np.where(np.isnan(columns), np.inf, columns)
    order = np.argsort(columns, axis=1)
    ordered = np.take_along_axis(columns, order, axis=1)
    is_new = np.zeros(columns.shape, bool)
    is_new[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    starts = is_new * np.arange(columns.shape[1], dtype=np.int32)
    values, cells = np.empty((2, *columns.shape), np.int32)
    np.put_along_axis(values, order, is_new.cumsum(axis=1, dtype=np.int32), axis=1)
    np.put_along_axis(cells, order, np.maximum.accumulate(starts, axis=1), axis=1)
    return values, cells


def fingerprints(ranks: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return a hash of each row, column and class, built from sums so that order cannot matter.

    Hashing ranks, not values, keeps the order when a column's unit or last digit changes.
    """
    cells = _mix(ranks.astype(np.uint64))
    columns = _mix(cells.sum(axis=1))
    classes = np.bincount(y).astype(np.uint64)
    for _ in range(ROUNDS):
        rows = _mix(columns @ cells + _mix(classes)[y])
        np.add.at(classes, y, rows)
        rows = _mix(rows + classes[y])
        columns = _mix(cells @ rows)
    return rows, columns, classes


def _mix(keys: np.ndarray) -> np.ndarray:
    """Hash keys by SplitMix64 (Steele, Lea and Flood 2014), so that close ones are unrelated."""
    keys = keys + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        keys ^= keys >> np.uint64(shift)
        keys *= np.uint64(factor)
    keys ^= keys >> np.uint64(31)
    return keys
