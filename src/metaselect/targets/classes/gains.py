"""Measure how much of the positive class is found among the rows with the highest scores."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from metaselect.targets.outcomes import Outcomes

RARE = 0.2  # A positive class is rare if it has less than this share of the rows.
TOPS = 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5
FEWEST_ROWS = 20  # In a top share that is listed.


def positive_share(outcomes: Outcomes) -> float:
    """Return the positive class's share of the rows, which is 0 if there is no such class."""
    return float(np.average(outcomes.truth == outcomes.target.positive, weights=outcomes.weights))


def is_rare(outcomes: Outcomes) -> bool:
    """Return whether there is a positive class, and it is rare."""
    return 0 < positive_share(outcomes) < RARE


def gains(outcomes: Outcomes, tops: Sequence[float] | np.ndarray = ()) -> pd.DataFrame:
    """Return the `recall`, `precision` and `lift` of flagging each `top` share of the rows.

    Lift is the precision over the class's share of all rows. Equal scores are taken in proportion.
    """
    if not len(tops):
        tops = [top for top in TOPS if top * len(outcomes.truth) >= FEWEST_ROWS or top >= 0.1]
    positive, weights = outcomes.target.positive, outcomes.row_weights
    places = np.unique(-outcomes.scores[:, positive], return_inverse=True)[1]
    flagged, found = (
        np.r_[0, np.bincount(places, each).cumsum() / each.sum()]
        for each in (weights, weights * (outcomes.truth == positive))
    )
    table = pd.DataFrame({"top": tops, "recall": np.interp(tops, flagged, found)})
    table["lift"] = table["recall"] / table["top"]
    return table.assign(precision=table["lift"] * positive_share(outcomes))
