"""What stands in for a nominal value that training never saw, so that it carries no evidence."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from metaselect.preprocessing.batch import Batch
from metaselect.preprocessing.columns import Columns
from metaselect.preprocessing.encoder import MAX_INDICATORS

DRAWS = 64  # So each value's weight is its share of the training rows, to within 1/64.
BLOCK_ROWS = 512  # Rows completed at once, which bounds the memory.


class Completions(NamedTuple):
    """Rows that have unseen values, each repeated with every stand-in."""

    rows: np.ndarray  # Their positions.
    table: pd.DataFrame  # The first row's repeats, then the second's, and so on.
    weights: np.ndarray  # Of a row's repeats. They add up to 1.


class UnseenValueAverager:
    """Replaces an unseen nominal value by draws of the attribute's training values.

    The mean of a row's scores over them is its score with the attribute unknown, whatever the
    algorithm. No single number can do that, since a tree sends any number one way.

    An attribute with more than `MAX_INDICATORS` values has none. New values are usual there, and
    are most like its rare ones, so each encoder treats them as it treats those.
    """

    def fit(self, X: pd.DataFrame) -> Self:
        """Draw from each nominal attribute's training values, in their proportions."""
        self.levels_: dict[str, list[str]] = {}
        self.draws_: dict[str, np.ndarray] = {}
        # Shuffled, or the first values of two attributes would always meet.
        random = np.random.default_rng(0)
        for name, dtype in X.dtypes.items():
            if isinstance(dtype, pd.CategoricalDtype):
                counts = np.bincount(X[name].array.codes.astype(np.int64) + 1)[1:]
                used, counts = np.flatnonzero(counts), counts[counts > 0]
                if 0 < len(used) <= MAX_INDICATORS:
                    quantiles = (np.arange(DRAWS) + 0.5) / DRAWS * counts.sum()
                    self.levels_[name] = dtype.categories[used].tolist()
                    self.draws_[name] = random.permutation(counts.cumsum().searchsorted(quantiles))
        return self

    def complete(self, batch: Batch) -> Iterator[Completions]:
        """Yield the rows with unseen values, in blocks that lack the same attributes."""
        if not self.levels_ or not (unseen := self._unseen(batch.columns)):
            return
        masks = np.column_stack(list(unseen.values()))
        affected = np.flatnonzero(masks.any(axis=1))
        patterns, pattern_of = np.unique(masks[affected], axis=0, return_inverse=True)
        for number, pattern in enumerate(patterns):
            names = [name for name, lacks in zip(unseen, pattern, strict=True) if lacks]
            joint = np.column_stack([self.draws_[name] for name in names])
            draws, counts = np.unique(joint, axis=0, return_counts=True)
            alike = affected[pattern_of == number]
            for rows in np.split(alike, range(BLOCK_ROWS, len(alike), BLOCK_ROWS)):
                table = batch.frame.iloc[np.repeat(rows, len(draws))].reset_index(drop=True)
                for name, codes in zip(names, np.tile(draws.T, len(rows)), strict=True):
                    table[name] = pd.Categorical.from_codes(codes, self.levels_[name])
                yield Completions(rows, table, counts / DRAWS)

    def _unseen(self, columns: Columns) -> dict[str, np.ndarray]:
        """Return a mask of the rows with an unseen value, for each attribute that has any."""
        return {
            name: columns.frame[name].isin(new).to_numpy()
            for j, values in columns.occurring.items()
            if (name := columns.names[j]) in self.levels_
            and (new := set(values).difference(self.levels_[name]))
        }
