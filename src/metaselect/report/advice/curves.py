"""What held-out probabilities do at every threshold, as points to draw and rows to read."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from metaselect.targets.outcomes import Outcomes

POINTS = 120  # Of a curve.
BINS, BIN_ROWS = 10, 25
THRESHOLDS = 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01
CONFIDENCES = 0.99, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.3, 0


class Curve(NamedTuple):
    x: np.ndarray
    y: np.ndarray

    def points(self, side: int) -> str:
        """As SVG wants them, in a square of this side whose origin is at the top."""
        return " ".join(f"{side * x:.1f},{side * (1 - y):.1f}" for x, y in zip(*self, strict=True))


def roc_and_precision_recall(
    member: np.ndarray, scores: np.ndarray, weights: np.ndarray
) -> tuple[Curve, Curve]:
    """For one class against the rest, with points spread evenly along the ROC curve."""
    order = np.argsort(-scores)
    last = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    flagged, caught = (np.cumsum(each[order])[last] for each in (weights, weights * member))
    recall, false_rate = caught / caught[-1], (flagged - caught) / (flagged[-1] - caught[-1])
    kept = np.unique(np.searchsorted(recall + false_rate, np.linspace(0, 2, POINTS)))
    roc = Curve(np.r_[0, false_rate[kept]], np.r_[0, recall[kept]])
    return roc, Curve(np.r_[0, recall[kept]], (caught / flagged)[np.r_[0, kept]])


def calibration(happened: np.ndarray, chances: np.ndarray, weights: np.ndarray) -> Curve:
    """The mean stated chance against the share that came true, in bands that hold enough rows."""
    bands = np.minimum(chances * BINS, BINS - 1).astype(int)
    for band in range(BINS - 1):  # A thin band joins the next.
        if np.count_nonzero(bands == band) < BIN_ROWS:
            bands[bands == band] += 1
    if np.count_nonzero(bands == BINS - 1) < BIN_ROWS and bands.min() < BINS - 1:
        bands = np.minimum(bands, bands[bands < BINS - 1].max())
    sums = (
        pd.DataFrame({"x": chances, "y": happened, "rows": 1})
        .mul(weights, axis=0)
        .groupby(bands)
        .sum()
    )
    means = sums.div(sums["rows"], axis=0)
    return Curve(means["x"].to_numpy(), means["y"].to_numpy())


def thresholds(outcomes: Outcomes, positive: int) -> pd.DataFrame:
    """What flagging the class from each probability up would do, and what the model itself does."""
    member, scores = outcomes.truth == positive, outcomes.scores[:, positive]
    flags = np.array([*(scores >= cut for cut in THRESHOLDS), outcomes.decided == positive])
    weights = outcomes.row_weights
    flagged, caught, cases = flags @ weights, (flags & member) @ weights, member @ weights
    rows = pd.DataFrame({"threshold": [*THRESHOLDS, np.nan], "flagged": flagged, "caught": caught})
    rows = rows.assign(missed=cases - caught, false_alarms=flagged - caught)
    rows = rows.assign(recall=caught / cases, precision=rows["caught"] / rows["flagged"])
    if outcomes.target.costs is not None and len(outcomes.target.costs) == 2:
        decisions = np.where(flags, positive, 1 - positive)
        rows["cost"] = outcomes.target.costs[outcomes.truth, decisions] @ weights / len(weights)
    telling = (flagged > 0) & ~rows["flagged"].duplicated() | rows["threshold"].isna()
    return rows[telling].sort_values("flagged", kind="stable")


def confidences(outcomes: Outcomes) -> pd.DataFrame:
    """What comes of leaving to a person each row whose decision is less likely than a threshold."""
    chances = np.take_along_axis(outcomes.scores, outcomes.decided[:, None], axis=1)[:, 0]
    kept = chances >= np.array(CONFIDENCES)[:, None]
    weights = outcomes.row_weights
    rows = pd.DataFrame({"threshold": CONFIDENCES, "decided": kept @ weights})
    rows["mistakes"] = (kept & (outcomes.decided != outcomes.truth)) @ weights
    rows = rows.assign(share=rows["decided"] / len(chances), left=len(chances) - rows["decided"])
    rows["error"] = rows["mistakes"] / rows["decided"]
    return rows[rows["decided"] > 0].drop_duplicates("decided")
