"""Rows to classify, with the work on them that all of a blend's fold models can share."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from metaselect.data.dataset import without_text
from metaselect.preprocessing.columns import Columns
from metaselect.preprocessing.text.ngrams import Texts, count_ngrams
from metaselect.temporal.channels import Channels, read_channels


class Batch:
    """Rows to predict for, which are parsed at most once however many models read them.

    Training rows are given `scored`, their table with cross-fitted scores in place of the text.
    """

    def __init__(self, X: pd.DataFrame) -> None:
        self.frame = X
        self.scored: pd.DataFrame | None = None
        self._count: Callable[[int], Any] = cache(lambda j: count_ngrams(X.iloc[:, j]))

    def take(self, rows: np.ndarray) -> "Batch":
        """Return a batch of some rows, whose n-grams are counted once for all such batches."""
        part = Batch(self.frame.iloc[rows].reset_index(drop=True))
        part._count = cache(lambda j: self._count(j)[rows])
        return part

    @cached_property
    def columns(self) -> Columns:
        """The numeric and nominal columns, parsed."""
        return Columns(without_text(self.frame))

    @cached_property
    def channels(self) -> Channels:
        """The channels of time series, with their gaps filled."""
        return read_channels(self.frame)

    def texts(self, positions: np.ndarray) -> Texts:
        """Return the columns at these positions, with their n-grams."""
        return Texts(self.frame.iloc[:, positions], [self._count(j) for j in positions])
