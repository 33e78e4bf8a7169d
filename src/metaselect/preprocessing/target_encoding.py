"""A value, or a pair of values, as the share of each class among the training rows that have it."""

import numpy as np
import pandas as pd

SMOOTHING = 2.0, 200.0  # Bounds on the number of imaginary average rows that each value is given.
_ODD = np.uint64(0x9E3779B97F4A7C15)


def keys_of(*columns: np.ndarray) -> np.ndarray:
    """Return one 64-bit key for each row's values. A gap is a value like any other."""
    keys = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        keys = keys * _ODD + _bits(column)
    return keys


def _bits(values: np.ndarray) -> np.ndarray:
    # Single precision, so that a number matches itself after a cast.
    with np.errstate(over="ignore"):
        return np.where(np.isnan(values), np.nan, values + 0.0).astype(np.float32).view(np.uint32)


def class_sums(codes: np.ndarray, targets: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each code's number of rows, and its sum of each column of `targets`."""
    sums = [np.bincount(codes, column, size) for column in targets.T]
    return np.bincount(codes, minlength=size), np.column_stack(sums)


def smoothing_of(counts: np.ndarray, sums: np.ndarray, variance: float) -> float:
    """Return the empirical Bayes smoothing for centred targets.

    It is the variance within values over the variance between them.
    """
    seen, rows = counts > 0, counts.sum()
    between = ((sums[seen] ** 2).sum(axis=1) / counts[seen]).sum() - (seen.sum() - 1) * variance
    between /= max(rows - seen.sum() + 1, 1)
    return float(np.clip(variance / max(between, 1e-12), *SMOOTHING))


class TargetEncoder:
    """Gives each class's share above its overall share, and the logarithm of the value's count.

    A training row is encoded from the other folds, so that it does not see its own class. An unseen
    value is 0 in every column: it carries no evidence.

    References
    ----------
    Micci-Barreca (2001), A preprocessing scheme for high-cardinality categorical attributes.
    """

    def fit_transform(self, keys: np.ndarray, targets: np.ndarray, folds: np.ndarray) -> np.ndarray:
        """Learn each key's encoding, and return the training rows' cross-fitted ones."""
        codes, self.keys_ = pd.factorize(keys, sort=True)
        size, centred = len(self.keys_), targets - targets.mean(axis=0)
        places = folds * size + codes
        counts, sums = class_sums(places, centred, (folds.max() + 1) * size)
        counts, sums = counts.reshape(-1, size, 1), sums.reshape(-1, size, targets.shape[1])
        count, total = counts.sum(axis=0), sums.sum(axis=0)
        smoothing = smoothing_of(count[:, 0], total, np.vdot(centred, centred) / len(keys))
        self.table_ = np.hstack([total / (count + smoothing), np.log(count)], dtype=np.float32)

        counts, sums = count - counts, total - sums
        # Centred again, or a fold's own class shares would show through every value.
        sums -= counts * (sums.sum(axis=1) / np.maximum(counts.sum(axis=1), 1))[:, None]
        encoded = self.table_.take(codes, axis=0)
        encoded[:, :-1] = (sums / (counts + smoothing)).reshape(-1, sums.shape[2]).take(places, 0)
        return encoded


class TargetLookup:
    """Fitted encoders, each of one column or two, joined so that new rows need a single search."""

    def __init__(self, encoders: list[TargetEncoder], encoded: list[list[int]]) -> None:
        ends = [(columns[0], columns[-1]) for columns in encoded]
        self._used, places = np.unique(ends, return_inverse=True)
        self._first, self._last = places.T
        self._factor = np.array([len(columns) - 1 for columns in encoded], np.uint64) * _ODD
        self._salt = np.arange(len(encoders), dtype=np.uint64)
        keys = [each.keys_ * _ODD + salt for each, salt in zip(encoders, self._salt, strict=True)]
        self._keys = pd.Index(np.concatenate(keys))
        # A key that is not found has the position -1, and so the zeros at the end.
        self._table = np.pad(np.vstack([each.table_ for each in encoders]), ((0, 1), (0, 0)))

    def transform(self, values: np.ndarray) -> np.ndarray:
        """Return the columns of all the encoders for new rows."""
        bits = _bits(values.take(self._used, axis=1))
        keys = bits.take(self._first, axis=1) * self._factor + bits.take(self._last, axis=1)
        places = self._keys.get_indexer((keys * _ODD + self._salt).ravel())
        return self._table.take(places, axis=0).reshape(len(values), -1)
