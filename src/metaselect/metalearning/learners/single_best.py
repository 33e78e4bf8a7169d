"""Choose the same algorithm for every dataset, as a baseline."""

from typing import Self

import numpy as np
import pandas as pd

from metaselect.metalearning.table import MetaTable
from metaselect.metalearning.targets import impute, regrets


class SingleBest:
    """This orders the algorithms by their mean regret on the training datasets.

    References
    ----------
    Bischl and others (2016). ASlib: a benchmark library for algorithm selection. Artificial
    Intelligence 237.
    """

    def fit(self, table: MetaTable) -> Self:
        self.algorithms_ = table.losses.columns
        self.scores_ = impute(self._measure(table.losses.to_numpy())).mean(axis=0)
        return self

    def predict(self, features: pd.DataFrame) -> pd.DataFrame:
        scores = np.tile(self.scores_, (len(features), 1))
        return pd.DataFrame(scores, features.index, self.algorithms_)

    def _measure(self, losses: np.ndarray) -> np.ndarray:
        return regrets(losses)
