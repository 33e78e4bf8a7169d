"""Kernels of many exponents at once, in loops that the compiler turns into vector code.

NumPy's exponential in double precision takes one number at a time on most processors.
"""

import math

import numpy as np

from metaselect.numerics.jit import njit

_TAYLOR = tuple(1 / math.factorial(power) for power in range(12, -1, -1))
# The first part of log 2 ends in zeros, so that its whole multiples are exact.
_LOG_2 = 6.93147180369123816490e-01, 1.90821492927058770002e-10
# Adding this rounds a number, and leaves it in the lowest bits, plus the bias of an exponent.
_ROUNDER = 1.5 * 2**52 + 1023


@njit(cache=True, nogil=True, fastmath={"contract"})
def gaussian(exponents: np.ndarray, floor: float) -> None:
    """Replace each exponent, held between `floor` and 0, by its exponential."""
    for i in range(len(exponents)):
        exponents[i] = _exp(_clip(exponents[i], floor))


@njit(cache=True, nogil=True, fastmath={"contract"})
def matern(exponents: np.ndarray, floor: float) -> None:
    """Replace each number -r² by (1 + r) exp(-r), with -r held between `floor` and 0."""
    for i in range(len(exponents)):
        radius = np.sqrt(-_clip(exponents[i], -floor * floor))
        exponents[i] = (1 + radius) * _exp(-radius)


@njit(inline="always")
def _clip(exponent: float, floor: float) -> float:
    return floor if exponent < floor else 0.0 if exponent > 0 else exponent


@njit(inline="always")
def _exp(x: float) -> float:
    """Return exp(x), for x between -700 and 700, as a power of 2 times a short Taylor series."""
    shifted = x * (1 / math.log(2)) + _ROUNDER
    power = shifted - _ROUNDER
    rest = x - power * _LOG_2[0] - power * _LOG_2[1]
    series = 0.0
    for coefficient in _TAYLOR:
        series = series * rest + coefficient
    return series * np.int64(np.float64(shifted).view(np.int64) << 52).view(np.float64)
