"""What trees and rules share: which attributes they test, their estimates and their wording."""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from metaselect.preprocessing.columns import Levels, count_levels

# Words one test from its attribute, its operator ("<=", ">", "=", "!=" or "in") and its value:
# a float, the name of a nominal value, or for "in" a list of such names.
Phrase = Callable[[str, str, Any], str]

FEW_LEVELS = 20  # A nominal attribute with no more values than this is never an identifier.


def testable(matrix: np.ndarray, levels: Levels) -> np.ndarray:
    """Return the columns that vary, except for identifiers.

    An identifier fits any training rows and no others.
    """
    varies = np.fmax.reduce(matrix) > np.fmin.reduce(matrix)
    known = len(matrix) - np.isnan(matrix).sum(axis=0)
    return np.flatnonzero(varies & (count_levels(levels) <= np.maximum(FEW_LEVELS, known / 2)))


def smoothed(counts: np.ndarray, context: np.ndarray) -> np.ndarray:
    """Return class probabilities from counts and two imaginary rows.

    One is shared out as in `context`, the counts of the rows from which these were picked, which
    breaks ties. The other is shared equally, so that no class is impossible.
    """
    padded = counts + context / context.sum(axis=-1, keepdims=True) + 1 / counts.shape[-1]
    return padded / padded.sum(axis=-1, keepdims=True)


def plain_phrase(attribute: str, operator: str, value: Any) -> str:
    """Return a test in words, such as `age <= 41.5` or `colour in {blue, red}`."""
    if operator == "in":
        value = "{" + ", ".join(value) + "}"
    elif isinstance(value, float):
        value = f"{value:.6g}" if abs(value) < 1e4 else f"{value:.15g}"
    return f"{attribute} {operator} {value}"


def verdict(classes: np.ndarray, predicted: int | np.integer, counts: np.ndarray) -> str:
    """Return a class and its support, such as `setosa (48 of 50)`."""
    right, covered = (f"{n:.1f}".removesuffix(".0") for n in (counts[predicted], counts.sum()))
    return f"{classes[predicted]} ({right} of {covered})"


def check_count(least: int, **parameters: int) -> None:
    """Raise an error unless each parameter is a whole number of at least `least`."""
    for name, value in parameters.items():
        check_scalar(value, name, Integral, min_val=least)


def check_share(**parameters: float) -> None:
    """Raise an error unless each parameter lies strictly between 0 and 1."""
    for name, value in parameters.items():
        check_scalar(value, name, Real, min_val=0, max_val=1, include_boundaries="neither")


def check_positive(**parameters: float) -> None:
    """Raise an error unless each parameter is a positive number."""
    for name, value in parameters.items():
        check_scalar(value, name, Real, min_val=0, include_boundaries="neither")
