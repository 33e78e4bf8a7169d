"""Read the 1994 StatLog table, which has a record per dataset and algorithm."""

import numpy as np
import pandas as pd

from metaselect.data.table import RawTable
from metaselect.errors import InputError
from metaselect.metalearning.sources.frames import to_frame
from metaselect.metalearning.table import MetaTable

KEYS = ["DS_Name", "Alg_Name"]
ENTROPY_SLACK = 1.25  # On held-out rows the default rule can do worse than Hc implies.


def read_statlog(table: RawTable) -> MetaTable:
    """Read the table with Norm_error as its loss, since it holds no error rates.

    Each dataset is a family. A table that has a blank Norm_error is taken to mark its own failed
    runs, and is read as it stands.
    """
    target = "class" if "class" in table.columns else "Norm_error"  # OpenML's copy says `class`.
    records = to_frame(table, KEYS, [target])
    measures = records.drop(columns=target).select_dtypes("number").columns
    for wrong, fault in (
        (records.duplicated(KEYS), "repeats a dataset and algorithm. Remove it"),
        (records[target] < 0, "has a negative Norm_error. Leave a missing result blank"),
    ):
        if wrong.any():
            raise InputError(f"{table.source}, {table.place(int(wrong.argmax()))} {fault}.")

    norm_errors = records.pivot(index="DS_Name", columns="Alg_Name", values=target)
    norm_errors = norm_errors.rename_axis(index="dataset", columns="algorithm")
    features = records.groupby("DS_Name")[measures].first().rename_axis("dataset")
    marks_gaps_itself = records[target].isna().any()
    if not marks_gaps_itself and "Default" in norm_errors and {"T", "Hc"} <= {*measures}:
        norm_errors = norm_errors.mask(_failed_runs(norm_errors, features))
    return MetaTable(features, norm_errors, norm_errors, norm_errors.index.to_series())


def _failed_runs(norm_errors: pd.DataFrame, features: pd.DataFrame) -> pd.DataFrame:
    """Return a mask of the records of 100% error, which is how the table notes a failed run.

    Taking a dataset's worst record to be 100% fixes its best error, and so the error of the default
    rule. The supposition stands if the class entropy allows so large a default error.
    """
    worst, tested = norm_errors.max(axis=1), features["T"]
    best = tested / (tested + worst**2)
    majority = (1 - best) * (1 - norm_errors["Default"] / worst)
    plausible = _least_entropy(majority.where(majority > 0)) <= ENTROPY_SLACK * features["Hc"]
    return norm_errors.eq(worst.where(plausible), axis=0)


def _least_entropy(majority: pd.Series) -> pd.Series:
    """Return the least entropy, in bits, of classes whose commonest has this share."""
    filled = np.floor(1 / majority) * majority
    rest = (1 - filled).clip(lower=1e-12)
    return -filled * np.log2(majority) - rest * np.log2(rest)
