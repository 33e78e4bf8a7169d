"""A table in which columns of scores stand for the text, for algorithms that read only numbers."""

import numpy as np
import pandas as pd

from metaselect.data.dataset import Dataset, text_columns
from metaselect.numerics.probabilities import softmax
from metaselect.numerics.resampling import deal_folds
from metaselect.preprocessing.text.encoder import INNER_FOLDS, TextEncoder
from metaselect.preprocessing.text.ngrams import Texts


class TextColumns:
    """Replaces a table's free text by a score for each class, and by the text's length.

    Parameters
    ----------
    positions : array of int
        The columns whose n-grams are read. A nominal one among them also stays as it is.
    """

    def __init__(self, positions: np.ndarray) -> None:
        self.positions = positions

    def fit_transform(self, training: Dataset, texts: Texts, seed: int) -> pd.DataFrame:
        """Learn the scores, and return the training table with cross-fitted ones."""
        X, random = training.X, np.random.default_rng(seed)
        folds = deal_folds(training.strata, INNER_FOLDS, random, training.dependence)
        self.encoder_ = TextEncoder()
        numbers, _ = self.encoder_.fit_transform(texts, training.y, folds)
        seen = ["a high value"]
        if training.classes:
            seen = [training.classes[code] for code in np.unique(training.y)]
        self.names_ = [*(f"text for {name}" for name in seen), "text length"][-numbers.shape[1] :]
        while X.columns.isin(self.names_).any():
            self.names_ = [f"{name}_" for name in self.names_]
        return self._joined(X, numbers)

    def transform(self, X: pd.DataFrame, texts: Texts) -> pd.DataFrame:
        """Return the table of new rows, given their `texts` at `positions`."""
        return self._joined(X, self.encoder_.transform(texts)[0])

    def probabilities(self, table: pd.DataFrame) -> np.ndarray:
        """Return each class's probability by the text alone, from a table that has the scores."""
        scores = table[self.names_[:-1]].to_numpy()
        return softmax(np.hstack([0 * scores, scores]) if self._has_two else scores)

    @property
    def _has_two(self) -> bool:
        return len(self.encoder_.intercept_) == 2

    def _joined(self, X: pd.DataFrame, numbers: np.ndarray) -> pd.DataFrame:
        scores = pd.DataFrame(numbers.astype(np.float64), X.index, self.names_)
        table = pd.concat([X.drop(columns=text_columns(X)), scores], axis=1)
        table.attrs = X.attrs
        return table
