"""Find the attributes and the words that moved a row's score most, for any model.

An attribute's effect is the score, less the mean score with typical values in that attribute's
place: Robnik-Šikonja and Kononenko (2008), Explaining classifications for individual instances.
A word's effect is the score, less the score with that word taken out of the text.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from metaselect.data.dataset import text_columns
from metaselect.models.profile import DRAWS, Profile
from metaselect.models.words import Text

SPANS = 64  # Effects measured at once for a row. Up to this many attributes, each has its own.
WORD_SPANS = 32  # The same for the distinct words of a text.
JOINING_SHARE = 0.1  # Of a character's effect, that a neighbour needs to be named with it.
BLOCK_CELLS = 2_000_000  # Of the altered rows that are scored at once. A character counts as one.

Scorer = Callable[[pd.DataFrame], np.ndarray]


def largest_effects(
    score: Scorer, table: pd.DataFrame, classes: np.ndarray, profile: Profile, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions of each row's `count` strongest attributes, and their effects.

    An effect is measured on the score of the row's class.

    In a wide table, runs of attributes are replaced together, and those with the largest effects
    are divided further. So the time grows only with the logarithm of the width.
    """
    occlusion = _Occlusion(score, table, classes, profile)
    widths = np.full(len(table), table.shape[1])
    positions, effects = _search(occlusion.effects, widths, max(SPANS // 4, count))
    return positions[:, :count], effects[:, :count]


def largest_word_effects(
    score: Scorer, table: pd.DataFrame, classes: np.ndarray, name: str, count: int
) -> list[dict[str, float]]:
    """Return the `count` strongest words of each row's text in one column, with their effects.

    The words of a long text are searched in runs, as the attributes of a wide table are.
    """
    found: list[dict[str, float]] = [{} for _ in range(len(table))]
    for block in _blocks(_sizes(table) * WORD_SPANS):
        texts = np.array([Text(cell) for cell in table[name].iloc[block].fillna("")])
        # Texts are searched together only if their runs are as long, so no row affects another.
        lengths = np.array([-(-len(text.places) // WORD_SPANS) for text in texts])
        for length in np.unique(lengths[lengths > 0]):
            rows = block[lengths == length]
            removal = _Removal(
                score, table.iloc[rows], classes[rows], name, texts[lengths == length]
            )
            for row, words in zip(rows, removal.strongest(count), strict=True):
                found[row] = words
    return found


def _search(
    measure: Callable[[np.ndarray, np.ndarray], np.ndarray], widths: np.ndarray, kept: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions and effects of the `kept` strongest parts of each row, strongest first.

    A row has `widths` parts, and `measure` gives the effects of runs of them from their starts and
    ends. The strongest runs are quartered until they are single parts. A row with too few parts is
    filled up with positions beyond its width.
    """
    n, width = len(widths), widths.max(initial=1)
    length = -(-width // (4 * kept))
    starts = np.tile(np.arange(0, width, length), (n, 1))
    ends = np.minimum(starts + length, widths[:, None])
    while True:
        effects = measure(starts, ends)
        sizes = np.where(starts < ends, np.abs(effects), -1)
        best = np.argsort(-sizes, axis=1, kind="stable")[:, :kept]
        starts, ends, effects = (np.take_along_axis(a, best, 1) for a in (starts, ends, effects))
        if length == 1:
            return np.where(starts < ends, starts, width), effects
        length = -(-length // 4)
        quarters = np.minimum(starts[..., None] + length * np.arange(5), ends[..., None])
        starts, ends = quarters[..., :-1].reshape(n, -1), quarters[..., 1:].reshape(n, -1)


def _sizes(table: pd.DataFrame) -> np.ndarray:
    """Return the number of cells and characters in each row."""
    lengths = (table[name].str.len().to_numpy(np.int64, na_value=0) for name in text_columns(table))
    return sum(lengths, np.full(len(table), table.shape[1]))


def _blocks(sizes: np.ndarray) -> list[np.ndarray]:
    """Return the positions of these sizes, in blocks that add up to about `BLOCK_CELLS`."""
    firsts = np.unique(np.cumsum(sizes) // BLOCK_CELLS, return_index=True)[1]
    return np.split(np.arange(len(sizes)), firsts)[1:]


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
        for block in _blocks(_sizes(self._table)[trials[:, 0]]):
            row, run, draw = trials[block].T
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


class _Removal:
    def __init__(
        self, score: Scorer, table: pd.DataFrame, classes: np.ndarray, name: str, texts: np.ndarray
    ) -> None:
        self._score, self._table, self._classes = score, table, classes
        self._name, self._texts = name, texts
        self._own = score(table)[np.arange(len(table)), classes]

    def strongest(self, count: int) -> list[dict[str, float]]:
        """Return the `count` strongest words of each text, with their effects."""
        words = [list(text.places) for text in self._texts]
        widths = np.array([len(each) for each in words])
        positions, effects = _search(partial(self._effects, words), widths, WORD_SPANS // 4)
        found, named = [], []
        for text, own, *strongest in zip(self._texts, words, positions, effects, strict=True):
            found.append({own[i]: e for i, e in zip(*strongest, strict=True) if i < len(own)})
            named.append(_joined(text, found[-1])[:count])
        # Characters that were joined have yet to be taken out together.
        starts = np.tile(np.arange(count), (len(words), 1))
        is_new = np.zeros(starts.shape, bool)
        for row, own in enumerate(named):
            is_new[row, : len(own)] = [word not in found[row] for word in own]
        together = self._effects(named, starts, starts + is_new)
        return [
            _by_size({word: float(known.get(word, new[j])) for j, word in enumerate(own)})
            for own, known, new in zip(named, found, together, strict=True)
        ]

    def _effects(self, words: list[list[str]], starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Return the effect of each run of these words. The arguments have a row per text."""
        effects, trials = np.zeros(starts.shape), np.argwhere(starts < ends)
        for block in _blocks(_sizes(self._table)[trials[:, 0]]):
            row, run = trials[block].T
            cells = [
                self._texts[i].without(words[i][starts[i, j] : ends[i, j]])
                for i, j in trials[block]
            ]
            altered = self._table.iloc[row].reset_index(drop=True)
            altered[self._name] = pd.array(cells, altered[self._name].dtype)
            scores = self._score(altered)[np.arange(len(row)), self._classes[row]]
            effects[row, run] = self._own[row] - scores
        return effects


def _joined(text: Text, effects: dict[str, float]) -> list[str]:
    """Return the words in order, with each character joined to neighbours of a like effect."""
    left, named = dict(effects), []
    while left:
        word = next(iter(left))
        effect = left.pop(word)
        alike = [other for other, e in left.items() if e * effect > JOINING_SHARE * effect**2]
        named.append(run := text.join(word, alike))
        if run != word:
            left = {other: e for other, e in left.items() if other not in run}
    return named


def _by_size(effects: dict[str, float]) -> dict[str, float]:
    return dict(sorted(effects.items(), key=lambda item: -abs(item[1])))


def _followed_by(column: pd.Series, draws: list) -> np.ndarray | pd.api.extensions.ExtensionArray:
    if column.dtype.kind == "f":
        return np.append(column, np.array(draws, dtype=np.float64))
    if column.dtype == object:  # A channel of series, which may be empty.
        return np.fromiter([*column, *[np.empty(0)] * len(draws)], object)
    values = [*column, *draws]
    is_nominal = isinstance(column.dtype, pd.CategoricalDtype)
    return pd.Categorical(values) if is_nominal else pd.array(values, column.dtype)
