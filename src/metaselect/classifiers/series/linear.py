"""What a ridge regression on the features of series has learnt, in a form that needs no library."""

from dataclasses import dataclass

import numpy as np

from metaselect.classifiers.series.features import SeriesFeatures
from metaselect.numerics.probabilities import softmax
from metaselect.preprocessing.series import SeriesArrays

MAX_SCORE = 5.0  # A rare pattern has a huge standard score, which would sway a linear model.


@dataclass(eq=False)
class LinearSeriesModel:
    """A linear function of the standard scores of the features of series.

    A saved model holds this in place of `SeriesRidge`, since importing scikit-learn would take
    longer than most predictions do.
    """

    features: SeriesFeatures
    means: np.ndarray
    scales: np.ndarray
    weights: np.ndarray  # By feature and class. Numbers have one column.
    intercepts: np.ndarray
    sharpness: float | None  # The factor that turns the values into logits, or None for numbers.

    parsed_input = SeriesArrays

    def apply(self, table: np.ndarray) -> np.ndarray:
        """Return the probabilities or the numbers for some rows of features."""
        scores = ((table - self.means) / self.scales).clip(-MAX_SCORE, MAX_SCORE)
        fitted = scores @ self.weights + self.intercepts
        return fitted if self.sharpness is None else softmax(self.sharpness * fitted, axis=1)

    def predict_proba(self, X: SeriesArrays) -> np.ndarray:
        """Return the probability of each class for each series."""
        return np.concatenate([self.apply(rows) for rows in self.features.blocks(X.arrays)])
