"""The error table: each run's distance from the best on its dataset."""

import math
from collections.abc import Iterable
from typing import Any

import pandas as pd

from metaselect.evaluation.protocol import APPLICABILITY_THRESHOLD
from metaselect.numerics.rates import norm_error
from metaselect.targets.losses import LOSSES, Loss

COLUMNS = [
    *("dataset", "algorithm", "status", "error", "norm_error", "applicable", "fit_seconds"),
    *("reason", "standard_error", "balanced_error", "auroc", "log_loss", "loss"),
    *("predict_seconds", "fit_seconds_per_1000", "predict_seconds_per_1000", "predictions"),
    *("average_precision", "f1", "score_kind", "note", "mcc"),
]
REGRESSION_COLUMNS = ["rmse", "mae", "r2"]


def error_table(
    rows: Iterable[dict[str, Any]],
    loss: Loss = LOSSES["error"],
    threshold: float = APPLICABILITY_THRESHOLD,
) -> pd.DataFrame:
    """Return the table of errors.csv from scored runs, in which failed runs stay missing.

    Each run has the keys `dataset` and `algorithm`. The error of numbers is their RMSE.
    """
    table = pd.DataFrame(rows)
    rank_by, is_regression = loss.name, loss.task == "regression"
    columns = COLUMNS + REGRESSION_COLUMNS if is_regression else COLUMNS
    columns = list(dict.fromkeys([*columns, rank_by]))
    plain = "rmse" if is_regression else "error"
    table = table.reindex(columns=list({*columns, *table, f"{plain}_se", f"{rank_by}_se"}))
    table = table.sort_values(["dataset", "algorithm"], ignore_index=True)
    table["error"], table["standard_error"] = table[plain], table[f"{plain}_se"]
    table["loss"] = loss.as_loss(table[rank_by])
    table["norm_error"] = math.nan
    for _, runs in table.groupby("dataset"):
        estimates = runs[["loss", f"{rank_by}_se"]].to_numpy(float)
        table.loc[runs.index, "norm_error"] = norm_error(*estimates.T)
    table["applicable"] = applicability(table["norm_error"], threshold)
    return table[columns]


def applicability(norm_errors: pd.Series, threshold: float) -> pd.Series:
    """Return StatLog's verdict on each run: applicable if its Norm_error is below `threshold`."""
    verdicts = (norm_errors < threshold).map({True: "Applicable", False: "Non Applicable"})
    return verdicts.where(norm_errors.notna())
