"""Series packed for compiled code, and the random signals that the transforms draw from them."""

from typing import NamedTuple

import numpy as np

from metaselect.numerics.jit import njit

MIXED_CHANNELS = 8  # The most that are added up in one signal.


class Packed(NamedTuple):
    """Series of any lengths, laid end to end. Each has at least one frame."""

    frames: np.ndarray  # Single-precision, by channel and frame.
    starts: np.ndarray  # Where each series starts, and lastly where the last one ends.

    @property
    def size(self) -> int:
        """The number of series."""
        return len(self.starts) - 1

    @property
    def length(self) -> int:
        """The median number of frames."""
        return int(np.median(np.diff(self.starts)))


def draw_mixtures(count: int, channels: int, random: np.random.Generator) -> np.ndarray:
    """Return the weight of each channel in `count` signals. Most signals mix few channels."""
    sizes = 2 ** random.uniform(0, np.log2(min(channels, MIXED_CHANNELS) + 1), (count, 1))
    chosen = random.random((count, channels)).argsort(axis=1) < sizes.astype(int)
    signs = random.choice([-1, 1], chosen.shape) if channels > 1 else 1
    return (chosen * signs).astype(np.float32)


def spread_dilations(count: int, length: int, taps: int) -> np.ndarray:
    """Return steps between a kernel's taps, even on a log scale, up to the series' whole length."""
    widest = max((length - 1) / (taps - 1), 1)
    return (widest ** np.linspace(0, 1, count)).astype(np.int64)


@njit(cache=True)
def signal_of(
    frames: np.ndarray, start: int, end: int, mixture: np.ndarray, order: int, padding: int
) -> np.ndarray:
    """Return a mixture of one series' channels, differenced `order` times, between zeros.

    The signal keeps at least one frame, however short the series is.
    """
    length = end - start
    signal = np.zeros(length + 2 * padding, np.float32)
    inner = signal[padding:]
    for channel in range(min(len(mixture), len(frames))):
        if mixture[channel]:
            values, weight = frames[channel][start:end], mixture[channel]
            for t in range(length):
                inner[t] += weight * values[t]
    for _ in range(min(order, length - 1)):
        length -= 1
        for t in range(length):
            inner[t] = inner[t + 1] - inner[t]
        inner[length] = 0
    return signal[: length + 2 * padding]
