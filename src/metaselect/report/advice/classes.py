"""What the page says of a model of classes: its mistakes, its curves and its thresholds."""

from typing import Any

import numpy as np
import pandas as pd

from metaselect.data.dataset import Dataset
from metaselect.report.advice import curves
from metaselect.report.formatting import Columns, FormattedTable, significant_digits, tabulate
from metaselect.targets.classes.confusions import MOST_IN_MATRIX, by_class, commonest_confusions
from metaselect.targets.classes.gains import gains, is_rare
from metaselect.targets.outcomes import Outcomes

MOST_CURVES = 12


def facts(outcomes: Outcomes, dataset: Dataset) -> dict[str, Any]:
    """Return what the template `classes.html` shows."""
    k, positive = dataset.target.width, outcomes.target.positive
    classes, cells = dataset.target.classes, outcomes.truth * k + outcomes.decided
    counts = np.bincount(cells, outcomes.row_weights, k * k).reshape(k, k)
    confusion, lines = (
        pd.DataFrame(counts, list(classes), list(classes)),
        _curves(outcomes, classes),
    )
    return {
        "commonest": dataset.target.baseline(dataset.y, dataset.weights).argmax(),
        "counts": counts,
        "has_matrix": k <= MOST_IN_MATRIX,
        "by_class": _class_table(confusion) if k > 2 else None,
        "confusions": _confusion_table(confusion) if k > 2 else None,
        "gains": _gains(outcomes) if is_rare(outcomes) else None,
        "roc": {name: roc for name, (roc, _) in lines.items()},
        "precision_recall": {name: curve for name, (_, curve) in lines.items()},
        "calibration": _calibration(outcomes),
        "thresholds": (
            _confidence_table(outcomes)
            if positive is None
            else _threshold_table(outcomes, positive)
        ),
    }


def _gains(outcomes: Outcomes) -> dict[str, Any]:
    columns: Columns = {
        "top": ("Top share of the rows", ".0%"),
        "recall": ("Share caught", ".0%"),
        "precision": ("Flags right", ".1%"),
        "lift": ("Lift", "{:.1f}×".format),
    }
    caption = "Lift is how many times more cases these rows hold than as many picked at random."
    points = gains(outcomes, np.linspace(0, 1, curves.POINTS)[1:])
    return {
        "table": tabulate("gains", caption, gains(outcomes), columns),
        "curve": curves.Curve(np.r_[0, points["top"]], np.r_[0, points["recall"]]),
    }


def _class_table(confusion: pd.DataFrame) -> FormattedTable:
    columns: Columns = {
        "class": ("Class", ""),
        "rows": ("Rows", ",.0f"),
        "precision": ("Precision", ".0%"),
        "recall": ("Recall", ".0%"),
    }
    caption = (
        "Precision is the share of the rows given a class that truly have it. "
        "Recall is the share of a class that is found, and the lowest comes first."
    )
    return tabulate("classes", caption, by_class(confusion), columns)


def _confusion_table(confusion: pd.DataFrame) -> FormattedTable:
    columns: Columns = {
        "true": ("True class", ""),
        "predicted": ("Taken for", ""),
        "rows": ("Rows", ",.0f"),
        "share": ("Share of the class", ".0%"),
    }
    return tabulate(
        "confusions", "The commonest mistakes.", commonest_confusions(confusion), columns
    )


def _curves(outcomes: Outcomes, classes: tuple[str, ...]) -> dict[str, tuple[curves.Curve, ...]]:
    """By class: the positive one, or else the commonest. A class needs rows on both sides."""
    sizes = np.bincount(outcomes.truth, minlength=len(classes))
    commonest = np.argsort(-sizes, kind="stable")[:MOST_CURVES]
    return {
        classes[c]: curves.roc_and_precision_recall(
            outcomes.truth == c, outcomes.scores[:, c], outcomes.row_weights
        )
        for c in (commonest if outcomes.target.positive is None else [outcomes.target.positive])
        if 0 < sizes[c] < sizes.sum()
    }


def _calibration(outcomes: Outcomes) -> curves.Curve:
    """Of the positive class, or else of each row's likeliest."""
    if (positive := outcomes.target.positive) is not None:
        return curves.calibration(
            outcomes.truth == positive, outcomes.scores[:, positive], outcomes.row_weights
        )
    is_right = outcomes.truth == outcomes.scores.argmax(axis=1)
    return curves.calibration(is_right, outcomes.scores.max(axis=1), outcomes.row_weights)


def _threshold_table(outcomes: Outcomes, positive: int) -> FormattedTable:
    rows = curves.thresholds(outcomes, positive)
    bold = np.broadcast_to(rows[["threshold"]].isna().to_numpy(), rows.shape)
    rows["threshold"] = rows["threshold"].map("{:.0%}".format, "ignore").fillna("As it decides")
    columns: Columns = {
        "threshold": ("Flag from", ""),
        "flagged": ("Flagged", ",.0f"),
        "caught": ("Caught", ",.0f"),
        "missed": ("Missed", ",.0f"),
        "false_alarms": ("False alarms", ",.0f"),
        "recall": ("Share caught", ".0%"),
        "precision": ("Flags right", ".0%"),
        "cost": ("Mean cost", significant_digits),
    }
    caption = f"Counts are of the {len(outcomes.truth):,} tested rows."
    return tabulate("thresholds", caption, rows, columns, bold)


def _confidence_table(outcomes: Outcomes) -> FormattedTable:
    columns: Columns = {
        "threshold": ("Decide from", ".0%"),
        "share": ("Share decided", ".0%"),
        "mistakes": ("Mistakes", ",.0f"),
        "error": ("Error among them", ".1%"),
        "left": ("Left to a person", ",.0f"),
    }
    caption = f"Counts are of the {len(outcomes.truth):,} tested rows."
    return tabulate("thresholds", caption, curves.confidences(outcomes), columns)
