"""Find the words of a text column that matter most to a model, on rows that it was not fitted on.

A word is a candidate if the held-out rows that have it lean to a class, or to high or low numbers.
It is named if taking it out of those rows moves the model's scores back the other way.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from metaselect.advice.explanation.held_out import HeldOut
from metaselect.data.dataset import Dataset
from metaselect.models.threads import one_thread
from metaselect.models.words import Text, shortened

MAX_ROWS, MAX_CHARACTERS = 3000, 1_000_000  # Of the held-out texts that are read.
MIN_ROWS = 3  # That have a word.
MIN_LEAN, MIN_EFFECT = 3, 2  # In standard errors.
CANDIDATES = 40
TRIALS = 12  # Rows that each candidate is taken out of.
WORDS = 12


class Word(NamedTuple):
    """This holds one word, and what it does to the score of the rows that have it."""

    word: str
    points_to: str  # A class, or for a number "higher" or "lower".
    effect: float  # The mean score of that class or the mean number, less that without the word.
    share: float  # Of the held-out rows that have the word.


class _Candidate(NamedTuple):
    word: str
    rows: list[int]
    output: int  # The position of the score that it should move,
    sign: float  # and which way.


@dataclass(frozen=True, eq=False)
class TextColumn:
    """This holds a text column and the fold models. Nothing is measured until `words` is read."""

    dataset: Dataset
    name: str
    folds: list[HeldOut]

    @cached_property
    def words(self) -> list[Word]:
        """Return the words that matter, ordered by their effect times their share of the rows."""
        texts, classes = self._held_out_texts(), self.dataset.classes
        candidates = _candidates(texts, self.dataset)
        found = []
        for each, effects in zip(candidates, self._effects(candidates, texts), strict=True):
            effect = float(effects.mean())
            if each.sign * effect > MIN_EFFECT * effects.std(ddof=1) / len(effects) ** 0.5:
                label = classes[each.output] if classes else "higher" if effect > 0 else "lower"
                found.append(Word(shortened(each.word), label, effect, len(each.rows) / len(texts)))
        return sorted(found, key=lambda each: -abs(each.effect) * each.share)[:WORDS]

    def _held_out_texts(self) -> dict[int, Text]:
        """Return a sample of the held-out texts by row. It is the same at every call."""
        tested = np.unique(np.concatenate([fold.split.test for fold in self.folds]))
        rows = np.random.default_rng(0).permutation(tested)[:MAX_ROWS]
        cells = self.dataset.X[self.name].iloc[rows].fillna("")
        count = max((cells.str.len().cumsum() <= MAX_CHARACTERS).sum(), MAX_ROWS // 10)
        return {row: Text(cell, characters=2) for row, cell in cells.iloc[:count].items()}

    def _effects(self, candidates: list[_Candidate], texts: dict[int, Text]) -> list[np.ndarray]:
        """Return each candidate's effect in some of its rows, to a model that did not see them."""
        trials = pd.DataFrame(
            [
                (number, row, each.output, texts[row].without([each.word]))
                for number, each in enumerate(candidates)
                for row in each.rows[:TRIALS]
            ],
            columns=["candidate", "row", "output", "text"],
        ).assign(effect=np.nan)
        for split, score in self.folds:
            own = trials[trials["row"].isin(split.test) & trials["effect"].isna()]
            if len(own):
                table = self.dataset.X.take(np.tile(own["row"], 2)).reset_index(drop=True)
                cells = [*table[self.name][: len(own)], *own["text"]]
                table[self.name] = pd.array(cells, table[self.name].dtype)
                with one_thread():
                    before, after = np.split(score(table), 2)
                shifts = (before - after)[np.arange(len(own)), own["output"]]
                trials.loc[own.index, "effect"] = shifts
        return [effects.to_numpy() for _, effects in trials.groupby("candidate")["effect"]]


def _candidates(texts: dict[int, Text], dataset: Dataset) -> list[_Candidate]:
    """Return the words whose rows lean most clearly, leaving out pairs that overlap better ones."""
    rows_with = defaultdict(list)
    for position, text in enumerate(texts.values()):
        for word in text.places:
            rows_with[word].append(position)
    rows = np.array(list(texts))
    targets = dataset.target.encode(dataset.y[rows])
    targets = targets - targets.mean(axis=0)
    spreads, leaning = targets.std(axis=0), []
    for word, positions in rows_with.items():
        if len(positions) >= MIN_ROWS:
            leans = targets[positions].sum(axis=0) / len(positions) ** 0.5
            output = int(leans.argmax())
            if abs(lean := leans[output]) > MIN_LEAN * spreads[output]:
                candidate = _Candidate(word, rows[positions].tolist(), output, np.sign(lean))
                leaning.append((abs(lean), candidate))
    chosen: dict[str, _Candidate] = {}
    for _, each in sorted(leaning, key=lambda pair: -pair[0]):
        some = [texts[row] for row in each.rows[:TRIALS]]
        if np.mean([bool(text.covered([each.word]) & text.covered(chosen)) for text in some]) < 0.5:
            chosen[each.word] = each
        if len(chosen) == CANDIDATES:
            break
    return list(chosen.values())
