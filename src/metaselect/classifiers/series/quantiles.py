"""QUANT's features: quantiles of intervals of the series, their differences and their spectrum.

References
----------
Dempster, Schmidt and Webb (2024). QUANT: a minimalist interval method for time series
classification. Data Mining and Knowledge Discovery 38.
"""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from metaselect.classifiers.series.signals import Packed

DEPTH = 6  # The series is halved until it has up to 2 ** (DEPTH - 1) intervals.
FRAMES_PER_QUANTILE = 4
SMOOTHING = 5  # Frames, for the first differences.
BLOCK_VALUES = 2**20  # The most that are stretched at once, since short series may grow long.


class IntervalQuantiles:
    """Takes quantiles of halves, quarters and so on, and of the intervals that straddle those.

    Every second quantile is measured from its interval's mean. Series are first stretched to the
    median training length.
    """

    def fit(self, series: Packed, width: int, random: np.random.Generator) -> Self:
        """Settle the intervals, and if they give over `width` features, a random part of those."""
        self.length_ = max(series.length, 3)
        # Each frame lies in about 2 * DEPTH intervals of each of 3.5 views.
        frames = 7 * DEPTH * self.length_ * len(series.frames)
        self.spacing_ = max(FRAMES_PER_QUANTILE, frames // (2 * width))
        count = self._all_features(Packed(series.frames, series.starts[:2])).shape[1]
        self.columns_ = np.sort(random.permutation(count)[:width])
        return self

    @property
    def width(self) -> int:
        """The number of features."""
        return len(self.columns_)

    def transform(self, series: Packed) -> np.ndarray:
        """Return a row of features for each series."""
        size = max(BLOCK_VALUES // (self.length_ * len(series.frames)), 1)
        blocks = (
            Packed(series.frames, series.starts[first : first + size + 1])
            for first in range(0, series.size, size)
        )
        return np.vstack([self._all_features(each).take(self.columns_, axis=1) for each in blocks])

    def _all_features(self, series: Packed) -> np.ndarray:
        parts = [
            _quantiles(view.take(frames, axis=-1), self.spacing_)
            for view in _views(_stretched(series, self.length_))
            for frames in _intervals(view.shape[-1])
        ]
        return np.concatenate(parts, axis=1)


def _stretched(series: Packed, length: int) -> np.ndarray:
    """Return an array of (series, channels, frames), by linear interpolation."""
    times = np.linspace(series.starts[:-1], series.starts[1:] - 1, length, axis=1).round(6)
    before, after = (series.frames[:, end(times).astype(int)] for end in (np.floor, np.ceil))
    stretched = before + (times % 1).astype(np.float32) * (after - before)
    return np.ascontiguousarray(stretched.swapaxes(0, 1))


def _views(values: np.ndarray) -> list[np.ndarray]:
    slopes = np.diff(values)
    padded = np.pad(slopes, ((0, 0), (0, 0), (SMOOTHING // 2,) * 2), "edge")
    smooth: Any = sum(padded[..., shift:][..., : slopes.shape[-1]] for shift in range(SMOOTHING))
    return [values, smooth / np.float32(SMOOTHING), np.diff(slopes), np.abs(np.fft.rfft(values))]


def _intervals(length: int) -> Iterator[np.ndarray]:
    """Yield the frames of the intervals of each size, as an array with a row per interval."""
    for level in range(min(DEPTH, length.bit_length())):
        size = -(-length // 2**level)
        count = 2 ** (level + 1) - 1 if size > 2 else 2**level
        yield np.linspace(0, length - size, count).round().astype(int)[:, None] + np.arange(size)


def _quantiles(intervals: np.ndarray, spacing: int) -> np.ndarray:
    """Return a row per series, from an array whose last axis holds the frames of an interval."""
    intervals.sort()
    size = intervals.shape[-1]
    count = 1 + (size - 1) // spacing
    places = np.linspace(0, size - 1, count).round().astype(int) if count > 1 else [size // 2]
    quantiles = intervals[..., places]
    quantiles[..., 1::2] -= intervals.mean(axis=-1, keepdims=True)
    return quantiles.reshape(len(intervals), -1)
