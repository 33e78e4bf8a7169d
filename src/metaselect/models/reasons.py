"""Find the attributes that moved a row's score most, for any model.

An attribute's effect is the score, less the mean score with typical values in that attribute's
place: Robnik-Šikonja and Kononenko (2008), Explaining classifications for individual instances.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from metaselect.models.profile import DRAWS, Profile

SPANS = 64  # Effects measured at once for a row. Up to this many attributes, each has its own.
BLOCK_CELLS = 2_000_000  # Of the altered rows that are scored at once.

Scorer = Callable[[pd.DataFrame], np.ndarray]


def largest_effects(
    score: Scorer, table: pd.DataFrame, classes: np.ndarray, profile: Profile, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions of each row's `count` strongest attributes, and their effects.

    An effect is measured on the score of the row's class.

    In a wide table, runs of attributes are replaced together, and those with the largest effects
    are divided further. So the time grows only with the logarithm of the width.
    """
    n, width = table.shape
    occlusion = _Occlusion(score, table, classes, profile)
    kept = max(SPANS // 4, count)
    length = -(-width // (4 * kept))
    starts = np.tile(np.arange(0, width, length), (n, 1))
    ends = np.minimum(starts + length, width)
    while True:
        effects = occlusion.effects(starts, ends)
        sizes = np.where(starts < ends, np.abs(effects), -1)
        best = np.argsort(-sizes, axis=1, kind="stable")[:, : count if length == 1 else kept]
        starts, ends, effects = (np.take_along_axis(a, best, 1) for a in (starts, ends, effects))
        if length == 1:
            return starts, effects
        length = -(-length // 4)
        quarters = np.minimum(starts[..., None] + length * np.arange(5), ends[..., None])
        starts, ends = quarters[..., :-1].reshape(n, -1), quarters[..., 1:].reshape(n, -1)


class _Occlusion:
    def __init__(
        self, score: Scorer, table: pd.DataFrame, classes: np.ndarray, profile: Profile
    ) -> None:
        self._score, self._table, self._classes = score, table, classes
        self._own = score(table)[np.arange(len(table)), classes]
        # Shuffled, or a run of attributes would be all low or all high.
        random = np.random.default_rng(0)
        self._pools, self._weights = [], np.zeros((table.shape[1], DRAWS))
        for j, (name, column) in enumerate(table.items()):
            known = profile[name].draws if profile else [None] * DRAWS
            draws = [known[i] for i in random.permutation(DRAWS)]
            self._pools.append(_followed_by(column, draws))
            # Where one attribute is replaced, equal draws are scored once.
            np.add.at(self._weights[j], [draws.index(draw) for draw in draws], 1 / DRAWS)

    def effects(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Return the effect of each run of attributes. The arguments have a row per table row."""
        lengths = (ends - starts)[..., None]
        single = self._weights[np.minimum(starts, len(self._weights) - 1)]
        weights = np.where(lengths == 1, single, (lengths > 0) / DRAWS)
        effects, trials = np.zeros(starts.shape), np.argwhere(weights)
        step = max(BLOCK_CELLS // len(self._pools), 1)
        for first in range(0, len(trials), step):
            row, run, draw = trials[first : first + step].T
            altered = self._altered(row, starts[row, run], ends[row, run], draw)
            scores = self._score(altered)[np.arange(len(row)), self._classes[row]]
            np.add.at(effects, (row, run), weights[row, run, draw] * (self._own[row] - scores))
        return effects

    def _altered(
        self, row: np.ndarray, start: np.ndarray, end: np.ndarray, draw: np.ndarray
    ) -> pd.DataFrame:
        columns = {
            name: pool.take(np.where((start <= j) & (j < end), len(self._table) + draw, row))
            for j, (name, pool) in enumerate(zip(self._table, self._pools, strict=True))
        }
        return pd.DataFrame(columns, copy=False)


def _followed_by(column: pd.Series, draws: list) -> np.ndarray | pd.api.extensions.ExtensionArray:
    if column.dtype.kind == "f":
        return np.append(column, np.array(draws, dtype=np.float64))
    if column.dtype == object:  # A channel of series, which may be empty.
        return np.fromiter([*column, *[np.empty(0)] * len(draws)], object)
    values = [*column, *draws]
    is_nominal = isinstance(column.dtype, pd.CategoricalDtype)
    return pd.Categorical(values) if is_nominal else pd.array(values, column.dtype)
