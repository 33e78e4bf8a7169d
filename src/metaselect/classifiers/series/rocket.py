"""MultiRocket's features: where, how often and how far convolutions exceed their biases.

References
----------
Dempster, Schmidt and Webb (2021). MiniRocket: a very fast (almost) deterministic transform for time
series classification. KDD.
Tan, Dempster, Bergmeir and Webb (2022). MultiRocket: multiple pooling operators and transformations
for fast and effective time series classification. Data Mining and Knowledge Discovery 36.
"""

from itertools import combinations
from typing import Self

import numpy as np

from metaselect.classifiers.series.signals import Packed, draw_mixtures, signal_of, spread_dilations
from metaselect.numerics.jit import njit

TAPS = 9
KERNELS = np.array(list(combinations(range(TAPS), 3)))  # The taps that weigh 2. The others are -1.
KERNELS_PER_SIGNAL, BIASES, STATISTICS = 12, 2, 4
GOLDEN_RATIO = (1 + 5**0.5) / 2


class Rocket:
    """Convolves the series and their differences with MiniRocket's kernels, and pools the outputs.

    For each bias there are four features: the share of the output that exceeds it, the mean excess,
    the mean position, and how often it is crossed. The last takes the place of MultiRocket's
    longest stretch, which a processor cannot compute for several frames at once.
    """

    def fit(self, series: Packed, width: int, random: np.random.Generator) -> Self:
        """Draw kernels for about `width` features, with quantiles of their outputs as biases."""
        count = max(width // (KERNELS_PER_SIGNAL * BIASES * STATISTICS), 2)
        self.mixtures_ = draw_mixtures(count, len(series.frames), random)
        self.orders_ = np.arange(count) % 2
        self.dilations_ = spread_dilations(count, series.length, TAPS)
        turns = np.resize(random.permutation(len(KERNELS)), (count, KERNELS_PER_SIGNAL))
        self.kernels_ = KERNELS[turns]
        shares = np.arange(1, turns.size * BIASES + 1).reshape(count, -1, BIASES) * GOLDEN_RATIO % 1
        examples = random.integers(series.size, size=turns.shape)
        self.biases_ = np.empty(shares.shape, np.float32)
        for s in range(count):
            plan = self.mixtures_[s], self.orders_[s], self.dilations_[s], self.kernels_[s]
            outputs, lengths = _example_outputs(*series, *plan, examples[s])
            outputs.sort()
            places = (shares[s] * lengths[:, None]).astype(int)
            self.biases_[s] = np.take_along_axis(outputs, places, axis=1)
        # A frame that equals its bias would otherwise be counted or not as rounding falls.
        self.biases_ += 1e-5
        return self

    @property
    def width(self) -> int:
        """The number of features."""
        return self.biases_.size * STATISTICS

    def transform(self, series: Packed) -> np.ndarray:
        """Return a row of features for each series."""
        plan = self.mixtures_, self.orders_, self.dilations_, self.kernels_, self.biases_
        return _transform(*series, *plan).reshape(series.size, -1)


@njit(cache=True, fastmath=True)
def _sum_taps(signal: np.ndarray, dilation: int) -> np.ndarray:
    total = np.zeros(len(signal) - (TAPS - 1) * dilation, np.float32)
    for tap in range(TAPS):
        shifted = signal[tap * dilation :]
        for t in range(len(total)):
            total[t] += shifted[t]
    return total


@njit(cache=True, fastmath=True, inline="always")
def _convolve(
    signal: np.ndarray, total: np.ndarray, taps: np.ndarray, dilation: int, output: np.ndarray
) -> None:
    a, b, c = (
        signal[taps[0] * dilation :],
        signal[taps[1] * dilation :],
        signal[taps[2] * dilation :],
    )
    for t in range(len(total)):
        output[t] = np.float32(3) * (a[t] + b[t] + c[t]) - total[t]


@njit(cache=True, fastmath=True)
def _example_outputs(
    frames: np.ndarray,
    starts: np.ndarray,
    mixture: np.ndarray,
    order: int,
    dilation: int,
    kernels: np.ndarray,
    examples: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Return each kernel's output on its own example, padded with huge values, and its length."""
    lengths, longest = np.zeros(len(kernels), np.int64), 0
    for i in examples:
        longest = max(longest, starts[i + 1] - starts[i])
    outputs = np.full((len(kernels), longest), 1e38, np.float32)
    for k, i in enumerate(examples):
        signal = signal_of(frames, starts[i], starts[i + 1], mixture, order, TAPS // 2 * dilation)
        total = _sum_taps(signal, dilation)
        _convolve(signal, total, kernels[k], dilation, outputs[k])
        lengths[k] = len(total)
    return outputs, lengths


@njit(cache=True, fastmath=True)
def _transform(
    frames: np.ndarray,
    starts: np.ndarray,
    mixtures: np.ndarray,
    orders: np.ndarray,
    dilations: np.ndarray,
    kernels: np.ndarray,
    biases: np.ndarray,
) -> np.ndarray:
    features = np.empty((len(starts) - 1, *biases.shape, STATISTICS), np.float32)
    zero, one = np.float32(0), np.float32(1)
    for i in range(len(features)):
        # One frame longer than any output, so that every frame has a next one to be compared with.
        output = np.zeros(starts[i + 1] - starts[i] + 1, np.float32)
        times = np.empty_like(output)
        for t in range(len(times)):
            times[t] = t
        for s, dilation in enumerate(dilations):
            padding = TAPS // 2 * dilation
            signal = signal_of(frames, starts[i], starts[i + 1], mixtures[s], orders[s], padding)
            total = _sum_taps(signal, dilation)
            for k in range(biases.shape[1]):
                _convolve(signal, total, kernels[s, k], dilation, output)
                output[len(total)] = output[len(total) - 1]
                # Every other kernel leaves out the frames at which it overhangs the series.
                margin = min(padding, (len(total) - 1) // 2) * (k % 2)
                pooled, length = output[margin:], len(total) - 2 * margin
                for b in range(biases.shape[2]):
                    bias = biases[s, k, b]
                    count = excess = position = crossings = zero
                    for t in range(length):
                        above = one if pooled[t] > bias else zero
                        count += above
                        excess += above * (pooled[t] - bias)
                        position += above * times[t]
                        crossings += zero if pooled[t + 1] > bias else above
                    features[i, s, k, b, 0] = count / length
                    features[i, s, k, b, 1] = excess / max(count, one)
                    features[i, s, k, b, 2] = position / max(count, one) / length
                    features[i, s, k, b, 3] = crossings / length
    return features
