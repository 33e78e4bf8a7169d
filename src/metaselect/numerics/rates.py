"""Error rates, and the scales on which they are compared."""

import numpy as np
from numpy.typing import ArrayLike


def standard_error(rates: ArrayLike, tested: ArrayLike) -> np.ndarray:
    """Return the binomial standard error √(b(1−b)/T) of an error rate.

    A flawless rate counts as half a mistake, so that the result is never 0.
    """
    tested = np.maximum(tested, 1)
    rates = np.clip(rates, 0.5 / tested, 1 - 0.5 / tested)
    return np.sqrt(rates * (1 - rates) / tested)


def norm_error(losses: np.ndarray, standard_errors: np.ndarray) -> np.ndarray:
    """Return each loss's distance from the best, in standard errors of the best.

    The losses that are compared lie along the last axis.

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
    """Return arcsin √rate, on which scale any rate over n examples has the variance 1/4n."""
    return np.arcsin(np.sqrt(np.clip(rates, 0, 1)))


def from_arcsine(angles: ArrayLike) -> np.ndarray:
    """Return the rates that have these values of `arcsine`."""
    return np.sin(np.clip(angles, 0, np.pi / 2)) ** 2
