"""Imputation, encoding and scaling, learnt from training rows alone."""

from typing import Literal, Self

import numpy as np
import pandas as pd

from metaselect.preprocessing.columns import Columns, as_columns, count_levels, find_levels

Imputation = Literal["simple", "knn"]

MAX_INDICATORS = 32  # Per nominal attribute, so that an identifier cannot blow up the width.
MAX_DONORS = 2000  # Rows that nearest-neighbour imputation draws on, so that it stays linear.
MAX_SCORE = 1e6  # Standard scores are clipped, so that a wild test value cannot overflow float32.


class Encoder:
    """Turns a typed table into a dense, complete, standardised matrix.

    A missing number becomes the training median, or with `imputation="knn"` the mean of the five
    nearest training rows. A nominal attribute gives a 0/1 indicator for each of its commonest
    values, or one indicator if it has two values. A missing value becomes the mode. An unseen one
    gets what the rare values get, which is no indicator, or if there are none, each one's mean.
    Attributes that are constant or empty in the training rows are dropped.
    """

    def __init__(self, imputation: Imputation = "simple") -> None:
        self.imputation = imputation

    def fit(self, X: pd.DataFrame) -> Self:
        """Learn which columns vary, how to fill their gaps, and their scales and indicators."""
        self.levels_ = find_levels(X)
        matrix = Columns(X, self.levels_).by_attribute(self.levels_, unseen=np.nan)
        least, most = np.fmin.reduce(matrix, axis=1), np.fmax.reduce(matrix, axis=1)
        varies = most > least
        nominal = count_levels(self.levels_) > 0
        self.numeric_ = np.flatnonzero(varies & ~nominal)
        # Dividing by the largest magnitude first keeps the squares of extreme values finite.
        self.size_ = np.maximum(most, -least)[self.numeric_]
        # A row per indicator: its column, the code that it marks, and whether that is the mode.
        marks = np.array(
            [(j, *row) for j in np.flatnonzero(varies & nominal) for row in _marks(matrix[j])]
        ).reshape(-1, 4)
        self.indicators_, self.unseen_ = marks[:, :3].astype(np.int64), marks[:, 3]
        self._fit_numbers(_rows(matrix, self.numeric_))
        return self

    def transform(self, X: pd.DataFrame | Columns) -> np.ndarray:
        """Return the rows as a dense, complete and standardised matrix."""
        matrix = as_columns(X, self.levels_).by_attribute(self.levels_, unseen=-1)
        columns, codes, is_mode = self.indicators_.T
        if not (width := len(self.numeric_) + len(columns)):
            # Estimators refuse a matrix without columns, but should still learn the class shares.
            return np.zeros((len(X), 1))
        encoded = np.empty((len(X), width))
        scores, indicators = np.split(encoded, [len(self.numeric_)], axis=1)
        values = matrix[columns].T
        indicators[:] = values == codes
        for lacking, stand_in in (np.isnan(values), is_mode), (values < 0, self.unseen_):
            if lacking.any():
                np.copyto(indicators, stand_in, where=lacking)
        scores[:] = self._scores(_rows(matrix, self.numeric_).T)
        return encoded

    # These methods write over the numbers that they are given, since copies take most of the time.

    def _fit_numbers(self, numbers: np.ndarray) -> None:
        """Learn the medians, means and scales of numbers that have a row per attribute."""
        donors = None
        if self.imputation == "knn" and len(numbers):
            donors = numbers.T[np.random.default_rng(0).permutation(numbers.shape[1])[:MAX_DONORS]]
        numbers /= self.size_[:, None]
        missing = np.isnan(numbers)
        known = numbers.shape[1] - missing.sum(axis=1, keepdims=True)
        middles = np.hstack([known - 1, known]) // 2  # Sorting puts the gaps last.
        self.median_ = np.take_along_axis(np.sort(numbers), middles, axis=1).mean(axis=1)
        np.copyto(numbers, self.median_[:, None], where=missing)
        self.mean_ = numbers.mean(axis=1)
        numbers -= self.mean_[:, None]
        self.scale_ = np.sqrt(np.square(numbers, out=numbers).mean(axis=1))
        self.donors_ = None if donors is None else self._standardise(donors)

    def _scores(self, numbers: np.ndarray) -> np.ndarray:
        scores = self._standardise(numbers)
        missing = np.isnan(scores)
        if self.donors_ is not None and missing.any():
            from sklearn.impute import KNNImputer

            return KNNImputer(keep_empty_features=True).fit(self.donors_).transform(scores)
        np.copyto(scores, (self.median_ - self.mean_) / self.scale_, where=missing)
        return scores

    def _standardise(self, numbers: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            numbers /= self.size_
            numbers -= self.mean_
            numbers /= self.scale_
        return np.clip(numbers, -MAX_SCORE, MAX_SCORE, out=numbers)


def _rows(matrix: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Return the rows at these sorted positions, without a copy if that is all of them."""
    return matrix if len(positions) == len(matrix) else matrix[positions]


def _marks(codes: np.ndarray) -> list[tuple[int, bool, float]]:
    """Return each indicator's code, and its value for a gap and for an unseen value."""
    counts = np.bincount(codes[~np.isnan(codes)].astype(np.int64))
    commonest = np.argsort(-counts, kind="stable")[:MAX_INDICATORS]
    marked = [1] if len(counts) == 2 else sorted(commonest)
    unseen = counts / counts.sum() * (len(counts) <= MAX_INDICATORS)
    return [(code, code == commonest[0], unseen[code]) for code in marked]
