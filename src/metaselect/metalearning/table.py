"""The meta-level data: what is known of each dataset, and how each algorithm did on it."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Protocol, Self

import numpy as np
import pandas as pd

from metaselect.errors import InputError
from metaselect.evaluation.protocol import APPLICABILITY_THRESHOLD
from metaselect.tables import read_csv


@dataclass(frozen=True, eq=False)
class MetaTable:
    """Every part has a row per dataset, in one order. NaN is an undefined or missing result."""

    features: pd.DataFrame  # A column per measure.
    losses: pd.DataFrame  # A column per algorithm; lower is better.
    norm_errors: pd.DataFrame  # The same columns.
    families: pd.Series
    seconds: pd.DataFrame | None = None  # Fitting and predicting, over all folds.
    folds: pd.Series | None = None  # An imported scenario's own folds, in place of families.
    threshold: float = APPLICABILITY_THRESHOLD  # An algorithm is applicable below this Norm_error.

    def take(self, rows: np.ndarray) -> "MetaTable":
        """The datasets at these positions, or under this mask."""
        parts = {field.name: getattr(self, field.name) for field in fields(self)}
        return MetaTable(
            **{name: p.iloc[rows] if hasattr(p, "iloc") else p for name, p in parts.items()}
        )

    def with_results(self) -> "MetaTable":
        """Without the datasets and the algorithms that have no result at all."""
        ran = self.losses.notna()
        table, columns = self.take(ran.any(axis=1).to_numpy(bool)), ran.any().to_numpy(bool)
        return replace(
            table,
            losses=table.losses.loc[:, columns],
            norm_errors=table.norm_errors.loc[:, columns],
            seconds=None if table.seconds is None else table.seconds.loc[:, columns],
        )


class MetaLearner(Protocol):
    """What a meta-learner provides, a user's own included."""

    def fit(self, table: MetaTable) -> Self: ...

    def predict(self, features: pd.DataFrame) -> pd.DataFrame:
        """A row per dataset and a column per algorithm. Lower is better."""
        ...


def read_results(folder: Path) -> MetaTable:
    """A study's tables. Datasets on which nothing ran are left out."""
    numbers = ["loss", "norm_error"]
    runs = _read(folder / "errors.csv", ["dataset", "algorithm"], numbers)
    features = _read(folder / "metafeatures.csv", ["dataset"], [])
    datasets = _read(folder / "datasets.csv", ["dataset"], ["family"])

    timed = [name for name in ("fit_seconds", "predict_seconds") if name in runs]
    runs = _as_numbers(runs[numbers + timed], folder / "errors.csv")
    names = runs.dropna(subset="loss").index.unique("dataset")
    algorithms = runs.index.unique("algorithm")

    def wide(values: pd.Series) -> pd.DataFrame:
        return values.unstack("algorithm").reindex(index=names, columns=algorithms)

    return MetaTable(
        features=_as_numbers(features, folder / "metafeatures.csv").reindex(names),
        losses=wide(runs["loss"]),
        norm_errors=wide(runs["norm_error"]),
        families=datasets["family"].reindex(names).fillna(names.to_series()),
        seconds=wide(runs[timed].sum(axis=1, min_count=1)) if timed else None,
    )


def _read(path: Path, keys: list[str], needed: list[str]) -> pd.DataFrame:
    fix = "Give the results folder of a finished study."
    try:
        table = read_csv(path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. {fix}") from error
    except ValueError as error:
        raise InputError(f"{path} is not a study's table ({str(error).strip()}). {fix}") from error
    for column in keys + needed:
        if column not in table:
            raise InputError(f"{path} has no column {column!r}. {fix}")
    repeated = table.loc[table.duplicated(keys), keys]
    if len(repeated):
        raise InputError(f"{path} has two rows for {repeated.iloc[0].tolist()}. Remove one.")
    return table.set_index(keys)


def _as_numbers(table: pd.DataFrame, path: Path) -> pd.DataFrame:
    try:
        numbers = table.to_numpy(dtype=float)
    except ValueError as error:
        raise InputError(f"{path}: {error}. Run the study again to rewrite it.") from error
    return pd.DataFrame(np.where(np.isinf(numbers), np.nan, numbers), table.index, table.columns)
