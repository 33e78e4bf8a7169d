"""The meta-level table holds what is known of each dataset, and how each algorithm did on it."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Protocol, Self

import numpy as np
import pandas as pd

from metaselect.errors import InputError
from metaselect.evaluation.protocol import APPLICABILITY_THRESHOLD
from metaselect.results.folder import ResultsFolder


@dataclass(frozen=True, eq=False)
class MetaTable:
    """Every part has a row per dataset, in one order. NaN marks an undefined or missing result."""

    features: pd.DataFrame  # A column per measure.
    losses: pd.DataFrame  # A column per algorithm; lower is better.
    norm_errors: pd.DataFrame  # The same columns.
    families: pd.Series
    seconds: pd.DataFrame | None = None  # Fitting and predicting, over all folds.
    folds: pd.Series | None = None  # An imported scenario's own folds, in place of families.
    threshold: float = APPLICABILITY_THRESHOLD  # An algorithm is applicable below this Norm_error.
    cross_validation: pd.Series | None = None  # The loss of choosing on a dataset's other folds.
    measure_seconds: pd.DataFrame | None = None  # A column per group of measures.
    measure_groups: dict[str, str] | None = None  # The group of each measure.

    def take(self, rows: np.ndarray) -> "MetaTable":
        """Return the datasets at these positions, or under this mask."""
        parts = {field.name: getattr(self, field.name) for field in fields(self)}
        return MetaTable(
            **{name: p.iloc[rows] if hasattr(p, "iloc") else p for name, p in parts.items()}
        )

    def with_results(self) -> "MetaTable":
        """Return the table without the datasets and algorithms that have no result at all."""
        ran = self.losses.notna()
        table, columns = self.take(ran.any(axis=1).to_numpy(bool)), ran.any().to_numpy(bool)
        return replace(
            table,
            losses=table.losses.loc[:, columns],
            norm_errors=table.norm_errors.loc[:, columns],
            seconds=None if table.seconds is None else table.seconds.loc[:, columns],
        )


class MetaLearner(Protocol):
    """Every meta-learner, a user's own included, provides these two methods."""

    def fit(self, table: MetaTable) -> Self:
        """Learn from the datasets in the table, and return the learner itself."""
        ...

    def predict(self, features: pd.DataFrame) -> pd.DataFrame:
        """Return scores with a row per dataset and a column per algorithm. Lower is better."""
        ...


def read_results(folder: str | Path | ResultsFolder) -> MetaTable:
    """Read a study's meta-level table, leaving out the datasets on which nothing ran.

    The losses of numbers are over each target's scale, so that datasets can be compared.
    """
    results = folder if isinstance(folder, ResultsFolder) else ResultsFolder(folder)
    loss = results.comparable_loss
    numbers = [loss, "norm_error"]
    runs = results.indexed_table("errors", ["dataset", "algorithm"], *numbers)
    features = results.indexed_table("metafeatures", ["dataset"])
    datasets = results.indexed_table("datasets", ["dataset"], "family")

    timed = [name for name in ("fit_seconds", "predict_seconds") if name in runs]
    runs = _as_numbers(runs[numbers + timed], results.path / "errors.csv")
    names = runs.dropna(subset=loss).index.unique("dataset")
    algorithms = runs.index.unique("algorithm")

    yardstick, spent = (
        loss.replace("loss", "cross_validation"),
        results.table("metafeature_seconds"),
    )

    def wide(values: pd.Series) -> pd.DataFrame:
        return values.unstack("algorithm").reindex(index=names, columns=algorithms)

    return MetaTable(
        features=_as_numbers(features, results.path / "metafeatures.csv").reindex(names),
        losses=wide(runs[loss]),
        norm_errors=wide(runs["norm_error"]),
        families=datasets["family"].reindex(names).fillna(names.to_series()),
        seconds=wide(runs[timed].sum(axis=1, min_count=1)) if timed else None,
        cross_validation=datasets[yardstick].reindex(names) if yardstick in datasets else None,
        measure_seconds=spent.set_index("dataset").reindex(names) if len(spent) else None,
        measure_groups=dict(results.table("metafeature_groups").to_numpy()) or None,
    )


def _as_numbers(table: pd.DataFrame, path: Path) -> pd.DataFrame:
    try:
        numbers = table.to_numpy(dtype=float)
    except ValueError as error:
        raise InputError(f"{path}: {error}. Run the study again to rewrite it.") from error
    return pd.DataFrame(np.where(np.isinf(numbers), np.nan, numbers), table.index, table.columns)
