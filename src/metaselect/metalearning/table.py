"""The meta-level data: what is known of each dataset, and how each algorithm did on it."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True, eq=False)
class MetaTable:
    """Every part has a row per dataset, in one order. NaN is an undefined or missing result."""

    features: pd.DataFrame  # A column per measure.
    losses: pd.DataFrame  # A column per algorithm; lower is better.
    norm_errors: pd.DataFrame  # The same columns.
    families: pd.Series
    seconds: pd.DataFrame | None = None  # Fitting and predicting, over all folds.
    folds: pd.Series | None = None  # An imported scenario's own folds, in place of families.
