"""What the page says of a model of numbers: predicted against actual, and the errors by size."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from metaselect.data.dataset import Dataset
from metaselect.report.advice.curves import Curve
from metaselect.report.formatting import Columns, FormattedTable, tabulate
from metaselect.targets.losses import quantity, target_value
from metaselect.targets.numbers.calibration import bands_of
from metaselect.targets.outcomes import Outcomes

MOST_POINTS = 800
BANDS, BAND_ROWS = 5, 10
TICKS = 4


class Scatter(NamedTuple):
    """Points and ticks, as shares of one range that serves both axes."""

    points: Curve
    ticks: list[tuple[float, str]]


def facts(outcomes: Outcomes, dataset: Dataset) -> dict[str, Any]:
    """Return what the template `numbers.html` shows."""
    errors, weights = np.abs(outcomes.decided - outcomes.truth), outcomes.row_weights
    median, large = np.quantile(errors, [0.5, 0.9], weights=weights, method="inverted_cdf")
    return {
        "median_error": median,
        "large_error": large,
        "scatter": _scatter(outcomes),
        "errors": _errors_by_size(outcomes),
    }


def _scatter(outcomes: Outcomes) -> Scatter:
    shown = outcomes.take(slice(None, None, len(outcomes.truth) // MOST_POINTS + 1))
    values = np.array([shown.decided, shown.truth])
    low, span = values.min(), np.ptp(values) or 1.0
    power = 10 ** np.floor(np.log10(span / TICKS))
    step = power * next(size for size in (1, 2, 5, 10) if span / (power * size) <= TICKS)
    ticks = step * np.arange(np.ceil(low / step), np.floor((low + span) / step) + 1)
    return Scatter(
        Curve(*(values - low) / span), [((t - low) / span, f"{t:z,.10g}") for t in ticks]
    )


def _errors_by_size(outcomes: Outcomes) -> FormattedTable:
    rows = []
    for band in bands_of(outcomes.decided, BAND_ROWS, BANDS):
        predicted, errors = outcomes.decided[band], outcomes.decided[band] - outcomes.truth[band]
        span = " to ".join(target_value(end, outcomes.target.scale) for end in predicted[[0, -1]])
        square, size, bias = np.average(
            [errors**2, np.abs(errors), errors], 1, outcomes.row_weights[band]
        )
        rows.append((span, len(band), np.sqrt(square), size, bias))
    columns: Columns = {
        "span": ("Predicted", ""),
        "rows": ("Rows", ",.0f"),
        "rmse": ("RMSE", quantity),
        "mae": ("MAE", quantity),
        "bias": ("Bias", quantity),
    }
    caption = "Bias is the mean of the prediction less the actual value."
    return tabulate("errors", caption, pd.DataFrame(rows, columns=list(columns)), columns)
