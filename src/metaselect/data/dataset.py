"""The one typed form of a dataset: all that later stages know of a source."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray
from pandas.api.internals import create_dataframe_from_blocks

from metaselect.data.schema import Column, Schema, Source, describe
from metaselect.data.spec import Kind
from metaselect.numerics.dependence import Dependence
from metaselect.targets.outcomes import Outcomes
from metaselect.targets.target import Predictions, Target


class Split(NamedTuple):
    """Row positions to train and test on. Within a repeat, no row is tested twice."""

    train: np.ndarray
    test: np.ndarray
    repeat: int = 0


@dataclass(frozen=True, eq=False)
class Dataset:
    """Examples, and the value of the target for each.

    `X` has a default index and unique string column names. A numeric column is float64 and finite
    or NaN. A nominal column is categorical, with the strings that occur as its sorted categories.
    Free text has the `str` dtype. Dates are numbers, in days since 1970, and `X.attrs["dates"]`
    lists their columns. In a temporal dataset a row is a series and a column is a channel, whose
    cells are arrays with an element per frame.
    """

    X: pd.DataFrame
    y: np.ndarray  # In the coding of `target`.
    target: Target
    splits: tuple[Split, ...] | None = None  # The source's own, in place of cross-validation.
    groups: np.ndarray | None = None  # A code per row; rows that share one share a fold.
    notes: tuple[str, ...] = ()  # What reading decided or noticed, to be shown to the user.
    source: Source = field(default_factory=Source)
    interval: float | None = None  # The time between the frames of a series, where it is known.
    order: np.ndarray | None = None  # A float per row; rows are tested on models of earlier ones.
    group_column: str | None = None
    order_column: str | None = None
    weights: np.ndarray | None = None  # A positive float per row. Only their ratios matter.
    weight_column: str | None = None
    is_benchmark: bool = False  # A built-in or OpenML dataset, on which others have published.

    @property
    def is_temporal(self) -> bool:
        return isinstance(self.X.iat[0, 0], np.ndarray)

    @cached_property
    def frames(self) -> float:
        """The mean length of the series, each by its longest channel. It is 0 for a table."""
        return float(self.X.map(len).max(axis=1).mean()) if self.is_temporal else 0.0

    @property
    def classes(self) -> tuple[str, ...]:
        """The sorted names of the classes, in which `y` holds positions."""
        return self.target.classes

    @cached_property
    def strata(self) -> np.ndarray:
        """A code per row, whose shares every fold and sample should keep."""
        return self.target.strata(self.y)

    @cached_property
    def dependence(self) -> Dependence:
        return Dependence.of(self.groups, self.order)

    @cached_property
    def schema(self) -> Schema:
        """All that is needed to read new rows like these."""
        if self.is_temporal:
            columns = tuple(Column(name, kind) for name, kind in channel_kinds(self.X).items())
        else:
            columns = describe(self.X, kinds_of(self.X))
        return Schema(columns, self.target, self.source, self.is_temporal, self.interval)

    def outcomes(self, rows: np.ndarray, predictions: Predictions) -> Outcomes:
        """Return the predictions for these rows beside their true values and their groups."""
        groups = None if self.groups is None else self.groups[rows]
        tested = int(np.count_nonzero(np.bincount(rows)))
        weights = None if self.weights is None else self.weights[rows]
        return Outcomes.of(self.target, self.y[rows], predictions, groups, tested, weights)

    def guessing(self, rows: np.ndarray) -> Outcomes:
        """Return the outcomes on these rows of a model that ignores the attributes."""
        usual = self.target.baseline(self.y, self.weights)
        scores = np.broadcast_to(usual, (len(rows), self.target.width))
        return self.outcomes(rows, self.target.predictions(scores))

    def take(self, rows: np.ndarray) -> "Dataset":
        """The given rows, without the source's splits. Classes and categories stay as they are."""
        return replace(
            self,
            X=self.X.iloc[rows].reset_index(drop=True),
            y=self.y[rows],
            splits=None,
            groups=None if self.groups is None else self.groups[rows],
            order=None if self.order is None else self.order[rows],
            weights=None if self.weights is None else self.weights[rows],
        )


def as_frame(
    names: pd.Index,
    numbers: np.ndarray,
    others: Mapping[int, ExtensionArray],
    index: pd.Index,
    dates: list[str],
) -> pd.DataFrame:
    """A typed table, from a row of `numbers` for each position that is not among `others`."""
    numeric = np.array([j for j in range(len(names)) if j not in others], np.intp)
    # Built from blocks, as the usual constructor would copy every number again.
    blocks = [(numbers, numeric)] if len(numeric) else []
    blocks += [(values, np.array([j])) for j, values in others.items()]
    X = create_dataframe_from_blocks(blocks, index, names)
    if dates:
        X.attrs["dates"] = dates
    return X


def kinds_of(X: pd.DataFrame) -> dict[str, Kind]:
    kinds: dict[str, Kind] = {
        name: "numeric" if dtype.kind == "f" else "nominal" for name, dtype in X.dtypes.items()
    }
    kinds |= dict.fromkeys(text_columns(X), "text")
    return kinds | {name: "date" for name in X.attrs.get("dates", ()) if name in kinds}


def channel_kinds(X: pd.DataFrame) -> dict[str, Kind]:
    return {name: "numeric" if X[name].iat[0].dtype.kind == "f" else "nominal" for name in X}


def text_columns(X: pd.DataFrame) -> list[str]:
    """The names of the columns that hold free text."""
    return X.columns[[isinstance(dtype, pd.StringDtype) for dtype in X.dtypes.tolist()]].tolist()


def without_text(X: pd.DataFrame) -> pd.DataFrame:
    """The numeric and nominal columns, or one constant column if there are none."""
    if not (texts := text_columns(X)):
        return X
    # Estimators refuse a table without columns, but should still learn the class shares.
    return X.drop(columns=texts) if len(texts) < X.shape[1] else X[[]].assign(constant=0.0)
