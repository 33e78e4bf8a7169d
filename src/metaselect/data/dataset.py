"""The one typed form of a dataset: all that later stages know of a source."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from metaselect.numerics.dependence import Dependence


class Split(NamedTuple):
    """Row positions to train and test on. Within a repeat, no row is tested twice."""

    train: np.ndarray
    test: np.ndarray
    repeat: int = 0


@dataclass(frozen=True, eq=False)
class Dataset:
    """Examples and their classes.

    `X` has a default index and unique string column names. A numeric column is float64 and finite
    or NaN. A nominal column is categorical, with the strings that occur as its sorted categories.
    Free text has the `str` dtype. Dates are numbers, in days since 1970, and `X.attrs["dates"]`
    lists their columns. In a temporal dataset a row is a series and a column is a channel, whose
    cells are arrays with an element per frame.
    """

    X: pd.DataFrame
    y: np.ndarray  # Positions in `classes`.
    classes: tuple[str, ...]  # Sorted.
    target: str = "class"
    splits: tuple[Split, ...] | None = None  # The source's own, in place of cross-validation.
    groups: np.ndarray | None = None  # A code per row; rows that share one share a fold.
    costs: np.ndarray | None = None  # Indexed by true class, then predicted class.
    notes: tuple[str, ...] = ()  # What reading decided or noticed, to be shown to the user.
    reading: dict[str, Any] = field(default_factory=dict)  # Keys that new rows are read with too.
    interval: float | None = None  # The time between the frames of a series, where it is known.
    order: np.ndarray | None = None  # A float per row; rows are tested on models of earlier ones.
    positive: int | None = None  # The position of the class of interest, if the user named one.
    group_column: str | None = None
    order_column: str | None = None

    @property
    def is_temporal(self) -> bool:
        return isinstance(self.X.iat[0, 0], np.ndarray)

    @cached_property
    def dependence(self) -> Dependence:
        return Dependence.of(self.groups, self.order)

    def take(self, rows: np.ndarray) -> "Dataset":
        """The given rows, without the source's splits. Classes and categories stay as they are."""
        return replace(
            self,
            X=self.X.iloc[rows].reset_index(drop=True),
            y=self.y[rows],
            splits=None,
            groups=None if self.groups is None else self.groups[rows],
            order=None if self.order is None else self.order[rows],
        )


def text_columns(X: pd.DataFrame) -> list[str]:
    """The names of the columns that hold free text."""
    return [name for name, dtype in X.dtypes.items() if isinstance(dtype, pd.StringDtype)]


def without_text(X: pd.DataFrame) -> pd.DataFrame:
    """The numeric and nominal columns, or one constant column if there are none."""
    if not (texts := text_columns(X)):
        return X
    # Estimators refuse a table without columns, but should still learn the class shares.
    return X.drop(columns=texts) if len(texts) < X.shape[1] else X[[]].assign(constant=0.0)
