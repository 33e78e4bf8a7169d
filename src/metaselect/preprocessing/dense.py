"""Features as the complete, evenly scaled matrix that linear models and networks need."""

from typing import Self

import numpy as np

from metaselect.preprocessing.features import FeatureMatrix

SAMPLE = 4000  # Rows from which the quantiles are taken.
SOFT_LIMIT = 4.0  # Standard scores level off toward this.
WIDE_LIMIT = 12.0  # For a numeric target, whose largest errors are often in the tails.
MAX_RAMPS = 600


class DenseEncoder:
    """Soft-clipped scores, indicators of gaps and codes, and optionally linear splines.

    A spline is a ramp from 0 to 1 between each two of `knots` quantiles, so that a penalty on the
    weights is one on the slope. Without `extrapolates`, a number is held within the range seen, or
    a trend in time would be drawn on without end.

    References
    ----------
    Holzmüller, Grinsztajn and Steinwart (2024), Better by default.
    Gorishniy, Rubachev and Babenko (2022), On embeddings for numerical features.
    """

    limit = SOFT_LIMIT  # For models that were saved without one.

    def __init__(
        self, knots: int = 0, extrapolates: bool = True, limit: float = SOFT_LIMIT
    ) -> None:
        self.knots = knots
        self.limit = limit
        self.extrapolates = extrapolates

    def fit(self, X: FeatureMatrix) -> Self:
        """Learn each column's centre, scale and knots, and which codes get an indicator."""
        rows = np.linspace(0, len(X.numbers) - 1, min(len(X.numbers), SAMPLE)).astype(np.int64)
        ordered = np.sort(X.numbers[rows].astype(np.float64), axis=0)  # NaN sorts last.
        least, low, median, high, most = _quantiles(ordered, np.array([0, 0.1, 0.5, 0.9, 1]))
        # Between the deciles lie 2.6 standard deviations. Sparse columns go by their range.
        spread = np.where(high > low, (high - low) / 2.6, (most - least) / 2)
        self.centre_ = median.astype(np.float32)
        self.scale_ = np.where(spread > 1e-30, spread, np.inf).astype(np.float32)
        self.range_ = None if self.extrapolates else np.array([least, most], np.float32)
        self.gappy_ = np.flatnonzero(np.isnan(ordered[-1]) & ~np.isnan(ordered[0]))

        # Knots go by the distinct values, or a column of mostly zeros would get none.
        ordered[1:][ordered[1:] == ordered[:-1]] = np.nan
        shares = np.linspace(0, 1, self.knots + 1)
        edges = _quantiles(np.sort(ordered, axis=0), shares).astype(np.float32)
        widths = np.diff(edges, axis=0)
        useful = (widths > 1e-30) & ((widths > 1e-30).sum(axis=0) > 1)
        useful &= useful.sum() <= MAX_RAMPS
        self.ramp_columns_ = np.nonzero(useful)[1]
        self.ramp_starts_, self.ramp_widths_ = edges[:-1][useful], widths[useful]

        marks = [(j, code) for j, column in enumerate(X.codes.T) for code in _marked(column)]
        self.indicators_ = np.array(marks, np.int64).reshape(-1, 2)
        self.mean_ = self._columns(FeatureMatrix(X.numbers[rows], X.codes[rows], None)).mean(axis=0)
        return self

    def transform(self, X: FeatureMatrix) -> np.ndarray:
        """Return the features as a complete, centred matrix in single precision."""
        matrix = self._columns(X)
        matrix -= self.mean_
        return matrix

    def _columns(self, X: FeatureMatrix) -> np.ndarray:
        missing = np.isnan(X.numbers)
        numbers = np.where(missing, self.centre_, X.numbers)
        if self.range_ is not None:
            numbers = numbers.clip(*self.range_)
        with np.errstate(over="ignore"):
            scores = ((numbers - self.centre_) / self.scale_).clip(-1e6, 1e6)
            ramps = (numbers.take(self.ramp_columns_, 1) - self.ramp_starts_) / self.ramp_widths_
        scores /= np.sqrt(1 + np.square(scores / self.limit))
        columns, codes = self.indicators_.T
        indicators = X.codes.astype(np.int8).take(columns, axis=1) == codes.astype(np.int8)
        parts = [scores, missing[:, self.gappy_], ramps.clip(0, 1, out=ramps), indicators]
        return np.hstack(parts, dtype=np.float32)


def _quantiles(ordered: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Return a row of quantiles per share, for sorted columns that end in their gaps.

    An empty column gives 0.
    """
    last = np.maximum((~np.isnan(ordered)).sum(axis=0) - 1, 0)
    places = np.outer(shares, last).round().astype(np.int64)
    return np.nan_to_num(np.take_along_axis(ordered, places, axis=0))


def _marked(codes: np.ndarray) -> np.ndarray:
    """Return the codes that get an indicator. Of two codes, only the second needs one."""
    occurring = np.flatnonzero(np.bincount(codes))
    return occurring if len(occurring) > 2 else occurring[1:]
