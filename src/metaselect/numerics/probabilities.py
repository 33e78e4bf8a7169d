"""The softmax, which turns scores into probabilities.

It is written here because SciPy's has no floor, and takes long to import.
"""

import numpy as np


def softmax(scores: np.ndarray, axis: int = -1, floor: float | None = None) -> np.ndarray:
    """Return probabilities that are proportional to the exponentials of the scores.

    With a negative `floor`, no score counts as further than that below the highest. This keeps out
    zeros, and subnormal numbers, which are many times slower to compute with.
    """
    odds = _odds(scores, axis, floor)[0]
    odds /= odds.sum(axis=axis, keepdims=True)
    return odds


def softmax_and_normaliser(
    scores: np.ndarray, axis: int = -1, floor: float | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the `softmax`, and the logarithm of the sum by which it divides."""
    odds, top = _odds(scores, axis, floor)
    total = odds.sum(axis=axis, keepdims=True)
    return odds / total, (top + np.log(total)).squeeze(axis)


def _odds(scores: np.ndarray, axis: int, floor: float | None) -> tuple[np.ndarray, np.ndarray]:
    top = scores.max(axis=axis, keepdims=True)
    gaps = scores - top
    if floor is not None:
        np.maximum(gaps, floor, out=gaps)
    return np.exp(gaps, out=gaps), top
