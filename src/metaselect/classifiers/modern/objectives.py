"""The scales on which a number can be learnt, none of which depends on its unit or its offset."""

from dataclasses import dataclass
from typing import Self

import numpy as np

# By objective, its Tweedie power: the variance is taken to grow as this power of the mean.
POWERS = {"squared": 0.0, "log": 0.0, "poisson": 1.0, "tweedie": 1.5}
LEAST_SQUARES = "squared", "log"
SHIFTS = np.geomspace(0.1, 30, 16)  # Of the mean excess. The largest is all but a linear scale.


@dataclass(eq=False)
class Objective:
    """Turns a target into what a model learns, and the model's scores back into expected values.

    Every objective starts from a value's excess over the least one, as a multiple of the mean
    excess. That is never negative, so each of them applies to any target.

    "squared" learns the standardised excess. "log" learns the standardised logarithm of the excess
    plus the shift that makes it most symmetric. "poisson" and "tweedie" learn the excess itself,
    and their scores are the logarithm of its expected value.
    """

    name: str
    low: float  # The range of the training values, which predictions never leave.
    high: float
    unit: float  # The mean excess.
    shift: float = 0.0
    centre: float = 0.0  # Of what is standardised.
    spread: float = 1.0
    factor: float = 1.0  # From a geometric mean to the arithmetic one.

    @classmethod
    def of(cls, name: str, y: np.ndarray, weights: np.ndarray | None = None) -> Self:
        """Return the named objective for a target that has these training values."""
        low = float(y.min())
        objective = cls(
            name, low, float(y.max()), float(np.average(y - low, weights=weights)) or 1.0
        )
        if name == "log":
            excess = objective._excess(y)
            skews = [abs((standardised(np.log(excess + shift)) ** 3).mean()) for shift in SHIFTS]
            objective.shift = float(SHIFTS[np.argmin(skews)])
        if name in LEAST_SQUARES:
            values = objective.encode(y)
            objective.centre = float(np.average(values, weights=weights))
            objective.spread = float(values.std()) or 1.0
        return objective

    @property
    def mean(self) -> float:
        """The mean of the training values."""
        return min(self.low + self.unit, self.high)

    @property
    def power(self) -> float:
        """The Tweedie power, which is 0 for least squares."""
        return POWERS[self.name]

    def encode(self, y: np.ndarray) -> np.ndarray:
        """Return the values that a model is to learn."""
        excess = self._excess(y)
        values = np.log(excess + self.shift) if self.name == "log" else excess
        # Single precision, so that the rounding errors of another unit do not change the model.
        return ((values - self.centre) / self.spread).astype(np.float32).astype(np.float64)

    def means(self, scores: np.ndarray) -> np.ndarray:
        """Return the expected values on the scale of `encode`."""
        if not self.power:
            return scores
        return np.exp(scores.clip(-20, np.log1p(self._excess(np.array(self.high)))))

    def gradient(self, scores: np.ndarray, encoded: np.ndarray) -> np.ndarray:
        """Return the derivative of each row's deviance by its score."""
        means = self.means(scores)
        return (means - encoded) * (means ** (1 - self.power) if self.power > 1 else 1)

    def decode(self, scores: np.ndarray) -> np.ndarray:
        """Return the expected values of the target, within its training range."""
        return (self.low + self.unit * self._expected_excess(scores)).clip(self.low, self.high)

    def mend_bias(
        self, scores: np.ndarray, y: np.ndarray, weights: np.ndarray | None = None
    ) -> None:
        """Scale a log model's predictions, so that on these held-out rows their sum is right."""
        if self.name == "log":
            counts = 1.0 if weights is None else weights
            predicted = counts * (self._expected_excess(scores) + self.shift)
            self.factor *= float((counts * (self._excess(y) + self.shift)).sum() / predicted.sum())

    def _excess(self, y: np.ndarray) -> np.ndarray:
        return (y - self.low) / self.unit

    def _expected_excess(self, scores: np.ndarray) -> np.ndarray:
        values = self.means(scores.astype(np.float64)) * self.spread + self.centre
        if self.name != "log":
            return values
        ends = np.log(self._excess(np.array([self.low, self.high])) + self.shift)
        return self.factor * np.exp(values.clip(*ends)) - self.shift


def standardised(values: np.ndarray) -> np.ndarray:
    """Return the values with a mean of 0 and, unless they are all equal, a variance of 1."""
    return (values - values.mean()) / (values.std() or 1.0)
