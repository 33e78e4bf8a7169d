"""Hold a dataset in the forms that the measures read."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from metaselect.data.dataset import Dataset
from metaselect.metafeatures.order import fingerprints, rank
from metaselect.numerics.sampling import stratified_sample
from metaselect.preprocessing.columns import count_levels, find_levels, to_codes
from metaselect.preprocessing.encoder import Encoder
from metaselect.preprocessing.text.columns import TextColumns
from metaselect.preprocessing.text.ngrams import Texts, spelt_columns

LANDMARK_ROWS = 2000
MAX_SCORES = 12  # Or the time would grow with the square of the classes.


class MeasuredTable:
    """This holds the measured rows: `n` examples of `p` attributes in the `k` classes that occur.

    The strata of a numeric target serve as its classes. Text is measured as algorithms are given
    it, as a cross-fitted score for each class.

    Rows and columns are shuffled by content and seed, so the first few are a seeded sample.
    Arrays of cells have a row per attribute, except for `encoded`.
    """

    def __init__(
        self,
        dataset: Dataset,
        seed: int = 0,
        tested: int | None = None,
        max_landmark_rows: int = LANDMARK_ROWS,
    ) -> None:
        self.seed, self.max_landmark_rows = seed, max_landmark_rows
        self.has_costs = dataset.target.costs is not None
        self.examples = len(dataset.y)
        self.tested = self.examples
        if dataset.splits is not None and len(dataset.splits) == 1:
            self.tested = len(dataset.splits[0].test)
            dataset = dataset.take(dataset.splits[0].train)
        if tested is not None:
            self.tested = tested
        X = dataset.X
        self.texts = X.iloc[:, spelt_columns(X)]
        by_text = np.empty((len(X), 0))
        if self.texts.size:
            X, by_text = _with_scores(dataset, seed)
        self.n, self.p = X.shape

        levels = find_levels(X)
        cells = np.ascontiguousarray(to_codes(X, levels).T)
        codes, ranks = rank(cells)
        y = np.unique(dataset.strata, return_inverse=True)[1]
        row_keys, column_keys, class_keys = fingerprints(codes, y)
        rows = self.random().permutation(np.argsort(row_keys))
        columns = self.random().permutation(np.argsort(column_keys))

        self.y = np.argsort(np.argsort(class_keys))[y[rows]]
        self.quantities = np.empty(0) if dataset.classes else dataset.y[rows]  # A numeric target.
        self.groups = None if dataset.groups is None else dataset.groups[rows]
        self.counts = np.bincount(self.y)
        self.k = len(self.counts)
        self.nominal = count_levels(levels)[columns] > 0
        self.cells = cells[columns].take(rows, axis=1)  # Numbers, nominal codes and NaN.
        self.codes = codes[columns].take(rows, axis=1)  # 0, 1, 2... with missing values last.
        self.ranks = ranks[columns].take(rows, axis=1)  # How many cells are smaller.
        self.known = self.n - np.isnan(self.cells).sum(axis=1)
        self.distinct_known = self.codes.max(axis=1) + (self.known == self.n)
        self.memo: dict[Any, Any] = {}
        self._frame = X.iloc[rows, columns]
        # Each class's probability by the text alone, where there is any.
        has_classes = by_text.size and dataset.classes
        self.text_probabilities = by_text[rows][:, np.argsort(class_keys) if has_classes else []]

    def random(self) -> np.random.Generator:
        """Return a new generator each time, so that no measure's draws depend on another's."""
        return np.random.default_rng(self.seed)

    @cached_property
    def encoded(self) -> np.ndarray:
        """Return the standard scores and indicators that classifiers see, with none constant."""
        return Encoder().fit(self._frame).transform(self._frame)

    @cached_property
    def indicators(self) -> np.ndarray:
        """Return the nominal attributes' part of `encoded`, with a row per indicator."""
        if not (self.nominal & (self.distinct_known > 1)).any():
            return np.empty((0, self.n))
        return self.encoded[:, (~self.nominal & (self.distinct_known > 1)).sum() :].T

    @cached_property
    def members(self) -> list[np.ndarray]:
        """Return the rows of each class."""
        return np.split(np.argsort(self.y, kind="stable"), self.counts.cumsum()[:-1])

    def sample(self, size: int) -> np.ndarray:
        """Return at most `size` rows, in which each class keeps its share."""
        return stratified_sample(self.y, size, self.seed)


def _with_scores(dataset: Dataset, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Return the table with scores in place of its text, and the probabilities that they give.

    Of many scores, it has only the leading principal components.
    """
    scorer = TextColumns(spelt_columns(dataset.X))
    X = scorer.fit_transform(dataset, Texts.of(dataset.X.iloc[:, scorer.positions]), seed)
    probabilities, names = scorer.probabilities(X), scorer.names_[:-1]
    if len(names) > MAX_SCORES:
        centred = (X[names] - X[names].mean()).to_numpy()
        X[names[:MAX_SCORES]] = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -MAX_SCORES:]
        X = X.drop(columns=names[MAX_SCORES:])
    return X, probabilities
