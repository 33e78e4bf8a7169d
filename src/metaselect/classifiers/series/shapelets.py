"""Features that say how well, where and how often pieces of the training series occur in a series.

References
----------
Guillaume, Vrain and Elloumi (2022). Random dilated shapelet transform: a new approach for time
series shapelets. ICPRAI.
"""

from typing import Self

import numpy as np

from metaselect.classifiers.series.signals import Packed, draw_mixtures, signal_of, spread_dilations
from metaselect.numerics.jit import njit

TAPS, SHAPELETS_PER_SIGNAL, STATISTICS = 11, 16, 3
NEAR_SHARES = 0.05, 0.1  # A match is as near as this share of the windows of a training series.
FLAT = 1e-3  # Added to a window's standard deviation, so that rounding errors get no shape.


class Shapelets:
    """Compares random dilated windows of the training series with every window of a series.

    A shapelet has three features: its least distance, the position of that, and the share of the
    windows that match it. Four in five are compared after both windows have been standardised.
    """

    def fit(self, series: Packed, width: int, random: np.random.Generator) -> Self:
        """Draw the shapelets for about `width` features."""
        count = max(width // (SHAPELETS_PER_SIGNAL * STATISTICS), 2)
        self.mixtures_ = draw_mixtures(count, len(series.frames), random)
        self.orders_ = (np.arange(count) % 3 == 2).astype(np.int64)
        self.dilations_ = spread_dilations(count, series.length, TAPS)
        self.standardised_ = np.arange(count) % 5 != 4
        self.shapelets_ = np.empty((count, SHAPELETS_PER_SIGNAL, TAPS), np.float32)
        self.thresholds_ = np.empty((count, SHAPELETS_PER_SIGNAL), np.float32)
        for s in range(count):
            plan = self.mixtures_[s], self.orders_[s], self.dilations_[s], self.standardised_[s]
            examples = random.integers(series.size, size=SHAPELETS_PER_SIGNAL)
            for k, i in enumerate(examples):
                windows = _windows(series.frames, *series.starts[i : i + 2], *plan)
                distances = np.empty(windows.shape[1], np.float32)
                self.shapelets_[s, k] = windows[:, random.integers(len(distances))]
                _measure(windows, self.shapelets_[s, k], distances)
                distances.sort()
                self.thresholds_[s, k] = distances[
                    int(random.uniform(*NEAR_SHARES) * len(distances))
                ]
        return self

    @property
    def width(self) -> int:
        """The number of features."""
        return self.thresholds_.size * STATISTICS

    def transform(self, series: Packed) -> np.ndarray:
        """Return a row of features for each series."""
        plan = self.mixtures_, self.orders_, self.dilations_, self.standardised_
        features = _transform(*series, *plan, self.shapelets_, self.thresholds_)
        return features.reshape(series.size, -1)


@njit(cache=True, fastmath=True, error_model="numpy")
def _windows(
    frames: np.ndarray,
    start: int,
    end: int,
    mixture: np.ndarray,
    order: int,
    dilation: int,
    standardised: bool,
) -> np.ndarray:
    """Return a column for each window of a signal, which is padded if it is too short for one."""
    span = (TAPS - 1) * dilation
    signal = signal_of(
        frames, start, end, mixture, order, max(span + order + 2 - end + start, 0) // 2
    )
    count = len(signal) - span
    windows = np.empty((TAPS, count), np.float32)
    means, scales = np.zeros(count, np.float32), np.ones(count, np.float32)
    if standardised:
        for t in range(np.uint64(count)):
            total = squares = np.float32(0)
            for tap in range(TAPS):
                total += signal[t + np.uint64(tap * dilation)]
            means[t] = mean = total / np.float32(TAPS)
            for tap in range(TAPS):
                deviation = signal[t + np.uint64(tap * dilation)] - mean
                squares += deviation * deviation
            scales[t] = np.float32(1) / (np.sqrt(squares / np.float32(TAPS)) + np.float32(FLAT))
    for tap in range(TAPS):
        shifted, row = signal[tap * dilation :], windows[tap]
        for t in range(count):
            row[t] = (shifted[t] - means[t]) * scales[t]
    return windows


@njit(cache=True, fastmath=True)
def _measure(windows: np.ndarray, shapelet: np.ndarray, distances: np.ndarray) -> None:
    for t in range(len(distances)):
        distance = np.float32(0)
        for tap in range(TAPS):
            distance += abs(windows[tap, t] - shapelet[tap])
        distances[t] = distance


@njit(cache=True, fastmath=True)
def _transform(
    frames: np.ndarray,
    starts: np.ndarray,
    mixtures: np.ndarray,
    orders: np.ndarray,
    dilations: np.ndarray,
    standardised: np.ndarray,
    shapelets: np.ndarray,
    thresholds: np.ndarray,
) -> np.ndarray:
    features = np.empty((len(starts) - 1, *thresholds.shape, STATISTICS), np.float32)
    zero, one = np.float32(0), np.float32(1)
    for i in range(len(features)):
        for s in range(len(thresholds)):
            plan = mixtures[s], orders[s], dilations[s], standardised[s]
            windows = _windows(frames, starts[i], starts[i + 1], *plan)
            distances = np.empty(windows.shape[1], np.float32)
            # Positive floats are ordered as their bits are, and the least integer is found faster.
            bits = distances.view(np.int32)
            for k in range(thresholds.shape[1]):
                _measure(windows, shapelets[s, k], distances)
                least, matches, threshold = bits[0], zero, thresholds[s, k]
                for t in range(len(bits)):
                    least = min(least, bits[t])
                    matches += one if distances[t] < threshold else zero
                nearest = 0
                while bits[nearest] != least:
                    nearest += 1
                features[i, s, k, 0] = distances[nearest]
                features[i, s, k, 1] = nearest / len(bits)
                features[i, s, k, 2] = matches / len(bits)
    return features
