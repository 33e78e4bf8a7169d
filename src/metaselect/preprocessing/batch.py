"""Rows to classify, with the work on them that all of a blend's fold models can share."""

from functools import cached_property
from typing import Any

import pandas as pd

from metaselect.data.dataset import text_columns, without_text
from metaselect.preprocessing.columns import Columns
from metaselect.preprocessing.words import count_words
from metaselect.temporal.channels import Channels, read_channels


class Batch:
    """Rows to predict for, which are parsed at most once however many models read them."""

    def __init__(self, X: pd.DataFrame) -> None:
        self.frame = X

    @cached_property
    def columns(self) -> Columns:
        """The numeric and nominal columns, parsed."""
        return Columns(without_text(self.frame))

    @cached_property
    def channels(self) -> Channels:
        """The channels of time series, with their gaps filled."""
        return read_channels(self.frame)

    @cached_property
    def words(self) -> Any:
        """The counts of the free text's words, or None if there is none."""
        return count_words(self.frame[texts]) if (texts := text_columns(self.frame)) else None
