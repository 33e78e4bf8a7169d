"""The features that the modern algorithms learn from, each kind fitted on the training rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy import sparse

from metaselect.numerics.screening import strongest_columns
from metaselect.preprocessing import generated
from metaselect.preprocessing.dates import date_parts
from metaselect.preprocessing.encoder import MAX_INDICATORS
from metaselect.preprocessing.raw import UNSEEN, RawMatrix
from metaselect.preprocessing.target_encoding import TargetEncoder, TargetLookup, keys_of
from metaselect.preprocessing.text.encoder import TextEncoder

TargetEncoding = Literal["many", "nominal", "all"]

MIN_COUNT = 3  # Rarer nominal values share a code, which an unseen value gets too.
MAX_TARGETS = 6  # Classes whose shares are encoded.
MAX_ENCODED = 100  # Columns.
SEARCH_ROWS = 8000  # On which attributes, pairs and ratios are chosen.
ORIGIN_ROWS = 1000  # From which a column's origin is found.
NARROW = 1e-3  # Values this close, relative to their size, keep four digits in single precision.
LARGEST = 1e30  # Within single precision.


class FeatureMatrix(NamedTuple):
    """The features of some rows, in the three forms that estimators treat differently."""

    numbers: np.ndarray  # Single precision. NaN is missing.
    codes: np.ndarray  # A column per nominal attribute, with 0 for a rare value.
    words: sparse.csr_array | None  # TF-IDF weights, for an estimator that reads n-grams.

    def take(self, rows: np.ndarray) -> "FeatureMatrix":
        """Return the features of the given rows."""
        words = None if self.words is None else self.words[rows]
        return FeatureMatrix(self.numbers[rows], self.codes[rows], words)


@dataclass(eq=False)
class Features:
    """Adds parts of dates, target and count encodings, generated features and scores of text.

    Parameters
    ----------
    target_encoding : {"many", "nominal", "all"}
        Encode the nominal attributes with more values than keep a code, or all nominal ones, or
        also whole numbers that repeat, which are often codes.
    pairs, ratios : int
        At most this many pairs of codes, and ratios, differences, products or sums of numbers.
    max_attributes : int
        Of more numeric attributes than this, keep those that correlate most with the target.
    """

    target_encoding: TargetEncoding = "many"
    pairs: int = 0
    ratios: int = 0
    max_attributes: int = 1000

    origins_ = np.zeros(1)  # For models that were saved without any.

    def fit_transform(
        self, X: RawMatrix, y: np.ndarray, folds: np.ndarray, ngrams: bool = False
    ) -> FeatureMatrix:
        """Learn the features, and return those of the training rows.

        `y` holds whole class codes, or a standardised number as floats. `folds` has each row's
        fold, for cross-fitting whatever is made from the target. With `ngrams`, text becomes the
        weights of its n-grams, and not a score for each class.
        """
        targets = _targets(y)
        sample = np.linspace(0, len(y) - 1, min(len(y), SEARCH_ROWS)).astype(np.int64)
        centred = targets[sample] - targets[sample].mean(axis=0)
        self.numeric_, self.nominal_ = np.flatnonzero(X.levels == 0), np.flatnonzero(X.levels)
        if len(self.numeric_) > self.max_attributes:
            numbers = X.values[sample][:, self.numeric_]
            kept = strongest_columns(numbers, targets[sample], self.max_attributes)
            self.numeric_ = self.numeric_[kept]
        self._fit_codes(X)
        self.origins_ = np.zeros(X.shape[1])
        spaced = sample[:: len(sample) // ORIGIN_ROWS + 1]
        self.origins_[self.numeric_] = _origins(X.values[spaced[:, None], self.numeric_])
        values = self._shifted(X)

        numbers = values[sample[:, None], self.numeric_]
        self.ratios_ = np.zeros((0, 3), np.int64)
        if self.ratios:
            varied = np.flatnonzero(_distinct(numbers) > 2)
            self.ratios_ = generated.best_ratios(numbers[:, varied], centred, self.ratios)
            self.ratios_[:, :2] = self.numeric_[varied][self.ratios_[:, :2]]
        self.encoded_ = [[int(column)] for column in self._columns_to_encode(X, numbers)]
        if self.pairs:
            coded = np.r_[self.nominal_, self.numeric_[_repeats(numbers, 2)]][:MAX_ENCODED]
            pairs = generated.best_pairs(values[sample[:, None], coded], centred, self.pairs)
            self.encoded_ += coded[pairs].tolist()

        self.encoders_ = [TargetEncoder() for _ in self.encoded_]
        learnt = [
            encoder.fit_transform(keys_of(*values.T[columns]), targets, folds)
            for encoder, columns in zip(self.encoders_, self.encoded_, strict=True)
        ]
        self.words_, weights = None, None
        if X.texts is not None:
            self.words_ = TextEncoder(scores=not ngrams)
            dense, weights = self.words_.fit_transform(X.texts, y, folds)
            learnt.append(dense)
        return self._assemble(X, values, learnt, weights)

    def transform(self, X: RawMatrix) -> FeatureMatrix:
        """Return the features of new rows."""
        values = self._shifted(X)
        learnt = [self._lookup.transform(values)] if self.encoders_ else []
        weights = None
        if self.words_ is not None and X.texts is not None:
            dense, weights = self.words_.transform(X.texts)
            learnt.append(dense)
        return self._assemble(X, values, learnt, weights)

    @cached_property
    def _lookup(self) -> TargetLookup:
        return TargetLookup(self.encoders_, self.encoded_)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_lookup"}

    def _shifted(self, X: RawMatrix) -> np.ndarray:
        return X.values - self.origins_ if self.origins_.any() else X.values

    def _fit_codes(self, X: RawMatrix) -> None:
        # Each attribute has a run of places in the look-up tables: unseen, missing, its values.
        sizes = X.levels[self.nominal_] + 2
        self.starts_ = np.cumsum(sizes) - sizes
        counts = np.bincount(self._places(X).ravel(), minlength=sizes.sum())
        self.code_of_ = np.zeros(sizes.sum(), np.int64)
        for start, size in zip(self.starts_, sizes, strict=True):
            own = counts[start : start + size]
            commonest = np.argsort(-own, kind="stable")[:MAX_INDICATORS]
            commonest = commonest[own[commonest] >= MIN_COUNT]
            self.code_of_[start + commonest] = 1 + np.arange(len(commonest))

    def _places(self, X: RawMatrix) -> np.ndarray:
        values = X.values[:, self.nominal_]
        offsets = np.where(np.isnan(values), 1, np.where(values == UNSEEN, 0, values + 2))
        return self.starts_ + offsets.astype(np.int64)

    def _columns_to_encode(self, X: RawMatrix, numbers: np.ndarray) -> np.ndarray:
        fewest = MAX_INDICATORS if self.target_encoding == "many" else 2
        columns = np.flatnonzero(X.levels > fewest)
        if self.target_encoding == "all":
            columns = np.r_[columns, self.numeric_[_repeats(numbers, 3)]]
        return columns[:MAX_ENCODED]

    def _assemble(
        self,
        X: RawMatrix,
        values: np.ndarray,
        learnt: list[np.ndarray],
        words: sparse.csr_array | None,
    ) -> FeatureMatrix:
        plain = [values[:, self.numeric_]]
        codes = self.code_of_[self._places(X)]
        if len(self.ratios_):
            plain.append(generated.combine(values, self.ratios_))
        if len(X.dates):
            parts, weekdays = date_parts(X.values[:, X.dates])
            plain += [parts, weekdays]
            codes = np.hstack([codes, np.nan_to_num(weekdays + 1).astype(np.int64)])
        clipped = [part.clip(-LARGEST, LARGEST) for part in plain]
        return FeatureMatrix(np.hstack(clipped + learnt, dtype=np.float32), codes, words)


def _targets(y: np.ndarray) -> np.ndarray:
    """Return a number as it is, or indicators of the commonest classes. Two need only one."""
    if y.dtype.kind == "f":
        return y[:, None]
    counts = np.bincount(y)
    classes = np.argsort(-counts, kind="stable")[: 1 if len(counts) == 2 else MAX_TARGETS]
    return (y[:, None] == classes).astype(np.float64)


def _origins(numbers: np.ndarray) -> np.ndarray:
    """Return what to subtract from each column so that single precision tells its values apart.

    That is the median of its distinct values if most of them lie close to it, and otherwise 0.
    """
    ordered = np.sort(numbers, axis=0)
    ordered[1:][ordered[1:] == ordered[:-1]] = np.nan
    ordered.sort(axis=0)  # NaN sorts last.
    count = (~np.isnan(ordered)).sum(axis=0)
    median = ordered[count // 2, np.arange(len(count))]
    with np.errstate(over="ignore"):
        close = (np.abs(ordered - median) < NARROW * np.abs(median)).sum(axis=0)
    return np.where(2 * close > count, median, 0.0)


def _distinct(numbers: np.ndarray) -> np.ndarray:
    return 1 + (np.diff(np.sort(numbers, axis=0), axis=0) > 0).sum(axis=0)


def _repeats(numbers: np.ndarray, fewest: int) -> np.ndarray:
    """Return a mask of the columns of whole numbers whose values have a few rows each."""
    distinct = _distinct(numbers)
    whole = ~(np.floor(numbers) < numbers).any(axis=0)
    return whole & (distinct >= fewest) & (distinct < len(numbers) / 2)
