"""Error rates, and the scales on which they are compared."""

import numpy as np
from numpy.typing import ArrayLike


def standard_error(rates: ArrayLike, tested: ArrayLike) -> np.ndarray:
    """The binomial √(b(1−b)/T). A flawless rate counts as half a mistake, so that it is never 0."""
    tested = np.maximum(tested, 1)
    rates = np.clip(rates, 0.5 / tested, 1 - 0.5 / tested)
    return np.sqrt(rates * (1 - rates) / tested)


def norm_error(losses: np.ndarray, standard_errors: np.ndarray) -> np.ndarray:
    """The distance of each loss from the best along the last axis, in standard errors of the best.

    References
    ----------
    Brazdil, Gama and Henery (1994). Characterizing the applicability of classification algorithms
    using meta-level learning. ECML-94.
    """
    best = np.fmin.reduce(losses, axis=-1, keepdims=True)
    # Tied winners can differ in spread under costs; the choice must not depend on their order.
    of_best = np.where(losses == best, standard_errors, np.nan)
    return (losses - best) / np.fmin.reduce(of_best, axis=-1, keepdims=True)


def arcsine(rates: ArrayLike) -> np.ndarray:
    """arcsin √rate, on which scale a rate over n examples has variance 1/4n, whatever it is."""
    return np.arcsin(np.sqrt(np.clip(rates, 0, 1)))


def from_arcsine(angles: ArrayLike) -> np.ndarray:
    return np.sin(np.clip(angles, 0, np.pi / 2)) ** 2
