"""What the page says of a model of classes: its mistakes, its curves and its thresholds."""

from typing import Any

import numpy as np
import pandas as pd

from metaselect.data.dataset import Dataset
from metaselect.report.advice import curves
from metaselect.report.formatting import Columns, FormattedTable, significant_digits, tabulate
from metaselect.targets.outcomes import Outcomes

MOST_CLASSES = 30  # In the confusion matrix, and as curves.
CONFUSIONS = 10


def facts(outcomes: Outcomes, dataset: Dataset) -> dict[str, Any]:
    """Return what the template `classes.html` shows."""
    k, positive = dataset.target.width, outcomes.target.positive
    counts = np.bincount(outcomes.truth * k + outcomes.decided, minlength=k * k).reshape(k, k)
    by_class = _curves(outcomes, dataset.target.classes)
    return {
        "commonest": dataset.target.baseline(dataset.y).argmax(),
        "counts": counts,
        "has_matrix": k <= MOST_CLASSES,
        "confusions": _confusions(counts, dataset.target.classes) if k > 2 else None,
        "roc": {name: roc for name, (roc, _) in by_class.items()},
        "precision_recall": {name: curve for name, (_, curve) in by_class.items()},
        "calibration": _calibration(outcomes),
        "thresholds": (
            _confidence_table(outcomes)
            if positive is None
            else _threshold_table(outcomes, positive)
        ),
    }


def _confusions(counts: np.ndarray, classes: tuple[str, ...]) -> FormattedTable:
    true, decided = np.nonzero(counts - np.diag(np.diag(counts)))
    names, rows = np.array(classes, dtype=object), counts[true, decided]
    pairs = pd.DataFrame({"true": names[true], "decided": names[decided], "rows": rows})
    pairs["share"] = rows / counts.sum(axis=1)[true]
    columns: Columns = {
        "true": ("True class", ""),
        "decided": ("Taken for", ""),
        "rows": ("Rows", ",.0f"),
        "share": ("Share of the class", ".0%"),
    }
    commonest = pairs.nlargest(CONFUSIONS, "rows")
    return tabulate("confusions", "The commonest mistakes.", commonest, columns)


def _curves(outcomes: Outcomes, classes: tuple[str, ...]) -> dict[str, tuple[curves.Curve, ...]]:
    """By class: the positive one, or else the commonest. A class needs rows on both sides."""
    sizes = np.bincount(outcomes.truth, minlength=len(classes))
    commonest = np.argsort(-sizes, kind="stable")[:MOST_CLASSES]
    return {
        classes[c]: curves.roc_and_precision_recall(outcomes.truth == c, outcomes.scores[:, c])
        for c in (commonest if outcomes.target.positive is None else [outcomes.target.positive])
        if 0 < sizes[c] < sizes.sum()
    }


def _calibration(outcomes: Outcomes) -> curves.Curve:
    """Of the positive class, or else of each row's likeliest."""
    if (positive := outcomes.target.positive) is not None:
        return curves.calibration(outcomes.truth == positive, outcomes.scores[:, positive])
    is_right = outcomes.truth == outcomes.scores.argmax(axis=1)
    return curves.calibration(is_right, outcomes.scores.max(axis=1))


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
