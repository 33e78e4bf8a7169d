"""All that is learnt from training rows before an estimator sees them."""

from typing import Any, Self

import pandas as pd

from metaselect.data.dataset import Dataset, without_text
from metaselect.preprocessing.encoder import Encoder, Imputation
from metaselect.preprocessing.unseen import StandIns


class Preparation:
    """All that stands between a dataset's columns and an estimator."""

    def __init__(self, imputation: Imputation, seed: int) -> None:
        self.imputation = imputation
        self.seed = seed

    def fit(self, training: Dataset) -> Self:
        self.events_, table = None, without_text(training.X)
        if training.is_temporal:
            from metaselect.temporal.features import TemporalFeatures

            self.events_ = TemporalFeatures(random_state=self.seed)
            table = self.events_.fit_transform(training.X, training.y)
        self.encoder_ = Encoder(self.imputation).fit(table)
        self.stand_ins_ = StandIns().fit(table)
        return self

    def transform(self, X: pd.DataFrame, kind: str) -> Any:
        """The typed table for "native", or the complete numeric matrix for "encoded"."""
        table = without_text(X) if self.events_ is None else self.events_.transform(X)
        return table if kind == "native" else self.encoder_.transform(table)
