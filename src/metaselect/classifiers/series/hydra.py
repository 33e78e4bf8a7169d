"""Hydra's features: how often each of a group of random kernels matches best, and worst.

References
----------
Dempster, Schmidt and Webb (2023). Hydra: competing convolutional kernels for fast and accurate time
series classification. Data Mining and Knowledge Discovery 37.
"""

from typing import Self

import numpy as np

from metaselect.classifiers.series.signals import Packed, draw_mixtures, signal_of, spread_dilations
from metaselect.numerics.jit import njit

TAPS, RIVALS = 9, 8


class Hydra:
    """Lets groups of eight random kernels compete at every frame of the series or its differences.

    A kernel has two features: the sum of its outputs where they are the group's largest, and the
    number of frames where they are the smallest.
    """

    def fit(self, series: Packed, width: int, random: np.random.Generator) -> Self:
        """Draw the kernels for about `width` features."""
        count = max(width // (2 * RIVALS), 2)
        self.mixtures_ = draw_mixtures(count, len(series.frames), random)
        self.orders_ = np.arange(count) % 2
        self.dilations_ = spread_dilations(count, series.length, TAPS)
        weights = random.standard_normal((count, RIVALS, TAPS), np.float32)
        weights -= weights.mean(axis=2, keepdims=True)
        self.weights_ = weights / np.abs(weights).sum(axis=2, keepdims=True)
        return self

    @property
    def width(self) -> int:
        """The number of features."""
        return len(self.weights_) * RIVALS * 2

    def transform(self, series: Packed) -> np.ndarray:
        """Return a row of features for each series."""
        counts = _transform(*series, self.mixtures_, self.orders_, self.dilations_, self.weights_)
        return np.sqrt(counts.clip(0)).reshape(series.size, -1)


@njit(cache=True, fastmath=True)
def _transform(
    frames: np.ndarray,
    starts: np.ndarray,
    mixtures: np.ndarray,
    orders: np.ndarray,
    dilations: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    features = np.empty((len(starts) - 1, len(weights), RIVALS, 2), np.float32)
    zero, one = np.float32(0), np.float32(1)
    for i in range(len(features)):
        outputs = np.empty((RIVALS, starts[i + 1] - starts[i]), np.float32)
        highest, lowest = np.empty_like(outputs[0]), np.empty_like(outputs[0])
        for s, step in enumerate(dilations):
            padding = TAPS // 2 * step
            signal = signal_of(frames, starts[i], starts[i + 1], mixtures[s], orders[s], padding)
            length = len(signal) - 2 * padding
            for k in range(RIVALS):
                output, kernel = outputs[k], weights[s, k]
                # Unsigned indices spare the check for negative ones, so that the loop vectorises.
                for t in range(np.uint64(length)):
                    value = zero
                    for tap in range(TAPS):
                        value += kernel[tap] * signal[t + np.uint64(tap * step)]
                    output[t] = value
            for t in range(length):
                high = low = outputs[0, t]
                for k in range(1, RIVALS):
                    high, low = max(high, outputs[k, t]), min(low, outputs[k, t])
                highest[t], lowest[t] = high, low
            for k in range(RIVALS):
                output, won, lost = outputs[k], zero, zero
                for t in range(length):
                    won += output[t] if output[t] >= highest[t] else zero
                    lost += one if output[t] <= lowest[t] else zero
                features[i, s, k, 0], features[i, s, k, 1] = won / length, lost / length
    return features
