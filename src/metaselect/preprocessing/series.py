"""Time series as complete arrays of numbers, for the algorithms that read the series themselves."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from metaselect.temporal.channels import Channels, alphabet


class SeriesArrays:
    """The series representation: an array of (channels, frames) for each series."""

    def __init__(self, arrays: Sequence[np.ndarray]) -> None:
        self.arrays = arrays

    def __len__(self) -> int:
        return len(self.arrays)

    @property
    def shape(self) -> tuple[int, int, int]:
        """The numbers of series and of channels, and the mean number of frames."""
        frames = sum(series.shape[1] for series in self.arrays)
        return len(self), len(self.arrays[0]), round(frames / len(self))

    def copy(self) -> Self:
        """Return the series themselves, since nothing writes to them."""
        return self

    def to_collection(self) -> np.ndarray | list[np.ndarray]:
        """Return a copy as aeon takes it: one array, or a list of them if the lengths differ."""
        if len({series.shape for series in self.arrays}) == 1:
            return np.stack(self.arrays)
        return [series.copy() for series in self.arrays]


class SeriesEncoder:
    """Turns series into numbers without gaps.

    A nominal channel becomes a channel of zeros and ones for each of its common values. A gap is
    interpolated, and a channel that ends before the others keeps its last value. Where a series
    lacks a whole channel, or has a value that training never saw, it is given the training mean.
    """

    def fit(self, channels: Channels) -> Self:
        """Learn the values of the nominal channels, and the mean of every channel."""
        self.symbols_ = {name: alphabet(channel) for name, channel in channels.items()}
        self.means_: dict[str, np.ndarray] = {}
        for name, symbols in self.symbols_.items():
            if symbols is None:
                self.means_[name] = np.zeros(1)
                continue
            frames = np.concatenate([values for values in channels[name] if len(values)])
            rows = [frames == symbol for symbol in symbols] if symbols else [frames]
            self.means_[name] = np.mean(rows, axis=1)
        return self

    def transform(self, channels: Channels) -> SeriesArrays:
        """Return the series, which must have the channels that `fit` was given."""
        encoded = [[self._encode(name, v) for v in channels[name]] for name in self.symbols_]
        return SeriesArrays([_side_by_side(parts) for parts in zip(*encoded, strict=True)])

    def _encode(self, name: str, values: np.ndarray) -> np.ndarray:
        symbols, means = self.symbols_[name], self.means_[name][:, None]
        if symbols is None or not len(values):
            return means
        if not symbols:
            return values[None]
        indicators = values == np.array(symbols)[:, None]
        return np.where(indicators.any(axis=0), indicators, means)


def _side_by_side(parts: Sequence[np.ndarray]) -> np.ndarray:
    length = max(part.shape[1] for part in parts)
    return np.concatenate(
        [
            np.pad(part, ((0, 0), (0, short)), "edge")
            if (short := length - part.shape[1])
            else part
            for part in parts
        ]
    )
