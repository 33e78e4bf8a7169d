"""Imputation, encoding and scaling, learnt from training rows alone."""

from typing import Literal, Self

import numpy as np
import pandas as pd

from metaselect.preprocessing.columns import Columns, count_levels, find_levels, to_codes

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
        matrix = to_codes(X, self.levels_)
        varies = np.fmax.reduce(matrix) > np.fmin.reduce(matrix)
        nominal = count_levels(self.levels_) > 0
        self.numeric_ = np.flatnonzero(varies & ~nominal)
        self._fit_numbers(matrix[:, self.numeric_])
        # A row per indicator: its column, the code that it marks, and whether that is the mode.
        marks = np.array(
            [(j, *row) for j in np.flatnonzero(varies & nominal) for row in _marks(matrix[:, j])]
        ).reshape(-1, 4)
        self.indicators_, self.unseen_ = marks[:, :3].astype(np.int64), marks[:, 3]
        return self

    def transform(self, X: pd.DataFrame | Columns) -> np.ndarray:
        """Return the rows as a dense, complete and standardised matrix."""
        matrix = to_codes(X, self.levels_, unseen=-1)
        columns, codes, is_mode = self.indicators_.T
        values = matrix[:, columns]
        indicators = np.where(np.isnan(values), is_mode, values == codes)
        indicators = np.where(values < 0, self.unseen_, indicators)
        encoded = np.hstack([self._scores(matrix[:, self.numeric_]), indicators])
        # Estimators refuse a matrix without columns, but should still learn the class shares.
        return np.ascontiguousarray(encoded) if encoded.shape[1] else np.zeros((len(X), 1))

    def _fit_numbers(self, numbers: np.ndarray) -> None:
        # Dividing by the largest magnitude first keeps the squares of extreme values finite.
        self.size_ = np.fmax.reduce(np.abs(numbers))
        relative, missing = numbers / self.size_, np.isnan(numbers)
        self.median_ = np.median(relative, axis=0)
        if (gappy := missing.any(axis=0)).any():
            self.median_[gappy] = np.nanmedian(relative[:, gappy], axis=0)
        filled = np.where(missing, self.median_, relative)
        self.mean_, self.scale_ = filled.mean(axis=0), filled.std(axis=0)
        self.donors_ = None
        if self.imputation == "knn" and numbers.shape[1]:
            donors = numbers[np.random.default_rng(0).permutation(len(numbers))[:MAX_DONORS]]
            self.donors_ = self._standardise(donors)

    def _scores(self, numbers: np.ndarray) -> np.ndarray:
        scores = self._standardise(numbers)
        if self.donors_ is not None and np.isnan(scores).any():
            from sklearn.impute import KNNImputer

            return KNNImputer(keep_empty_features=True).fit(self.donors_).transform(scores)
        return np.where(np.isnan(scores), (self.median_ - self.mean_) / self.scale_, scores)

    def _standardise(self, numbers: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            return np.clip((numbers / self.size_ - self.mean_) / self.scale_, -MAX_SCORE, MAX_SCORE)


def _marks(codes: np.ndarray) -> list[tuple[int, bool, float]]:
    """Return each indicator's code, and its value for a gap and for an unseen value."""
    counts = np.bincount(codes[~np.isnan(codes)].astype(np.int64))
    commonest = np.argsort(-counts, kind="stable")[:MAX_INDICATORS]
    marked = [1] if len(counts) == 2 else sorted(commonest)
    unseen = counts / counts.sum() * (len(counts) <= MAX_INDICATORS)
    return [(code, code == commonest[0], unseen[code]) for code in marked]
