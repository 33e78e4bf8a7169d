"""Rows to classify, with the work on them that all of a blend's fold models can share."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from metaselect.data.dataset import without_text
from metaselect.preprocessing.columns import Columns
from metaselect.preprocessing.text.ngrams import Texts, count_ngrams
from metaselect.temporal.channels import Channels, read_channels


class Batch:
    """Rows to predict for, which are parsed at most once however many models read them.

    Training rows come with `scored`, their table with cross-fitted scores in place of the text.
    """

    def __init__(self, X: pd.DataFrame, scored: pd.DataFrame | None = None) -> None:
        self.frame, self.scored = X, scored
        self._counts: dict[int, Any] = {}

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
        for j in set(positions) - set(self._counts):
            self._counts[j] = count_ngrams(self.frame.iloc[:, j])
        return Texts(self.frame.iloc[:, positions], [self._counts[j] for j in positions])
