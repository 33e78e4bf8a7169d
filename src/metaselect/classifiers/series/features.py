"""The table of features that the estimators of series learn from."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np

from metaselect.classifiers.series.hydra import Hydra
from metaselect.classifiers.series.quantiles import IntervalQuantiles
from metaselect.classifiers.series.rocket import Rocket
from metaselect.classifiers.series.shapelets import Shapelets
from metaselect.classifiers.series.signals import Packed

TRANSFORMS: dict[str, Any] = {
    "rocket": Rocket,
    "hydra": Hydra,
    "shapelets": Shapelets,
    "quantiles": IntervalQuantiles,
}
MAX_CELLS, MIN_FEATURES = 2**26, 500  # Many series get fewer features, which bounds the memory.
BLOCK_SERIES, BLOCK_VALUES = 512, 2**20  # The most that are transformed at once.
MAX_VALUE = 1e9  # In standard deviations. Sums of squares must stay within single precision.


class SeriesFeatures:
    """Scales the channels, and sets the features of several transforms side by side.

    A channel that is constant within each training series is an attribute. Its value is a feature,
    and the transforms do not see it.

    Attributes
    ----------
    widths_ : list of int
        The number of columns of each transform, and lastly of the attributes.
    """

    def fit(
        self, arrays: Sequence[np.ndarray], widths: Mapping[str, int], random: np.random.Generator
    ) -> Self:
        """Fit each of the named transforms, for about the given number of features."""
        self.varies_ = np.any([np.ptp(series, axis=1) > 0 for series in arrays], axis=0)
        means = np.array([series.mean(axis=1) for series in arrays])
        within = np.mean([series.std(axis=1) for series in arrays], axis=0)
        scales = np.where(self.varies_, within, means.std(axis=0))
        self.centres_, self.scales_ = means.mean(axis=0), np.where(scales > 0, scales, 1)
        moving, attributes = self._parts(arrays)
        share = min(max(MAX_CELLS / len(arrays), MIN_FEATURES) / sum(widths.values()), 1)
        self.transforms_ = [
            TRANSFORMS[name]().fit(moving, max(int(share * width), 1), random)
            for name, width in widths.items()
            if width and self.varies_.any()
        ]
        self.widths_ = [*(each.width for each in self.transforms_), attributes.shape[1]]
        return self

    def transform(self, arrays: Sequence[np.ndarray]) -> np.ndarray:
        """Return a row of single-precision features for each series."""
        table, row = np.empty((len(arrays), sum(self.widths_)), np.float32), 0
        for block in self.blocks(arrays):
            table[row : row + len(block)] = block
            row += len(block)
        return table

    def blocks(self, arrays: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
        """Yield the rows of `transform` a block at a time."""
        longest = max(series.size for series in arrays)
        size = int(np.clip(BLOCK_VALUES // longest, 1, BLOCK_SERIES))
        for start in range(0, len(arrays), size):
            moving, attributes = self._parts(arrays[start : start + size])
            yield np.hstack([*(each.transform(moving) for each in self.transforms_), attributes])

    def _parts(self, arrays: Sequence[np.ndarray]) -> tuple[Packed, np.ndarray]:
        """Return the scaled channels that vary, and a row of scaled attributes for each series."""
        starts = np.cumsum([0, *(series.shape[1] for series in arrays)])
        frames = (np.concatenate(arrays, axis=1) - self.centres_[:, None]) / self.scales_[:, None]
        frames = frames.clip(-MAX_VALUE, MAX_VALUE).astype(np.float32)
        moving = Packed(np.ascontiguousarray(frames[self.varies_]), starts)
        return moving, frames[:, starts[:-1]][~self.varies_].T
