"""Prediction intervals from out-of-fold errors.

References
----------
Lei, G'Sell, Rinaldo, Tibshirani and Wasserman (2018). Distribution-free predictive inference for
regression. JASA 113. The source of residuals that are divided by their expected size.
Boström and Johansson (2020). Mondrian conformal regressors. COPA. The source of the bands.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from metaselect.targets.numbers.calibration import bands_of

BAND_ROWS, MOST_BANDS = 150, 6
KEPT_ROWS = 4000  # Of a band, evenly spaced among its sorted residuals.


@dataclass(eq=False)
class Conformal:
    """The residuals of held-out rows, in units of their expected size, by band of the prediction.

    Bands let the interval be lopsided in one way for small predictions and in another for large.
    """

    centres: np.ndarray  # Each band's median prediction.
    residuals: list[np.ndarray]  # Each band's, sorted.

    @classmethod
    def fit(cls, predicted: np.ndarray, sizes: np.ndarray, y: np.ndarray) -> Self:
        """Learn from rows whose predictions and expected error `sizes` are both out of fold."""
        bands = bands_of(predicted, BAND_ROWS, MOST_BANDS)
        scaled = (y - predicted) / sizes
        residuals = [np.sort(scaled[band])[:: len(band) // KEPT_ROWS + 1] for band in bands]
        return cls(np.array([np.median(predicted[band]) for band in bands]), residuals)

    def bounds(self, predicted: np.ndarray, sizes: np.ndarray, coverage: float) -> np.ndarray:
        """Return a row of low ends and a row of high ends.

        They are infinite where there were too few rows to promise so much coverage.
        """
        tail, bands = (1 - coverage) / 2, self.residuals
        if tail * (min(map(len, bands)) + 1) < 1:  # Too far out for a band, so all serve as one.
            bands = [np.concatenate(bands)] * len(bands)
        if tail * (len(bands[0]) + 1) < 0.999:  # One row in the tail, allowing for rounding.
            return np.outer([-math.inf, math.inf], np.ones(len(predicted)))
        # Weibull's positions are those at which a new row falls below a residual so often.
        ends = np.array([np.quantile(band, [tail, 1 - tail], method="weibull") for band in bands])
        return np.array([predicted + sizes * np.interp(predicted, self.centres, e) for e in ends.T])
