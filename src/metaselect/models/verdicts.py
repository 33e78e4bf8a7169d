"""Decide whether a model does worse or better on new rows than was expected of it."""

import math
from typing import Literal

from metaselect.targets.losses import Loss

Interval = dict[str, float]  # The value, and the low and high ends of its 95% interval.
Verdict = Literal["worse", "better"] | None


def verdict(loss: Loss, measured: Interval, expectations: list[Interval]) -> Verdict:
    """Return "worse" or "better" if the measured value is so beside every expectation."""
    if not expectations:
        return None
    if all(_exceeds(measured, expected) for expected in expectations):
        return "better" if loss.higher_is_better else "worse"
    if all(_exceeds(expected, measured) for expected in expectations):
        return "worse" if loss.higher_is_better else "better"
    return None


def _exceeds(first: Interval, second: Interval) -> bool:
    """Return whether the 95% interval of `first` minus `second` lies above zero.

    The two come from different rows, so the margins that face each other add in quadrature.

    References
    ----------
    Newcombe (1998). Interval estimation for the difference between independent proportions.
    Statistics in Medicine 17(8).
    Zou and Donner (2008). Construction of confidence limits about effect measures: a general
    approach. Statistics in Medicine 27(10).
    """
    margin = math.hypot(first["value"] - first["low"], second["high"] - second["value"])
    return first["value"] - second["value"] > margin
