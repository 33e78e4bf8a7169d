"""Measure which of the user's columns a model depends on, on rows that it was not fitted on.

An attribute's importance is the Brier skill that is lost when its value comes from another row. The
skill is 1 for flawless probabilities, and 0 for the classes' shares. Its interval takes the tested
rows, or their groups, as the sample, so more swaps of the same rows cannot make it certain.

References
----------
Breiman (2001). Random forests. Machine Learning 45.
Fisher, Rudin and Dominici (2019). All models are wrong, but many are useful. JMLR 20.
Aronow, Samii and Assenova (2015). Cluster-robust variance estimation for dyadic data. Political
Analysis 23(4).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from metaselect.advice.explanation.held_out import HeldOut, held_out_folds
from metaselect.advice.explanation.words import TextColumn, Word
from metaselect.advice.verification.conclusion import Verification
from metaselect.data.dataset import Dataset, text_columns
from metaselect.data.series.long_tables import from_cells
from metaselect.preprocessing.text.ngrams import mean_length
from metaselect.race.budget import Clock

MAX_ROWS, MIN_ROWS = 8000, 600  # Altered rows that one pass scores,
PASS_CELLS = 2_000_000  # and their cells, between those limits.
MIN_LONG_ROWS = 60  # Series and texts, which take far longer to score.
CHARACTER_CELLS = 12  # A character of text takes about as long to score as this many numbers.
MAX_ATTRIBUTES = 64  # Attributes. Those of a wider table are screened first.
REPEATED_ATTRIBUTES = 8  # The strongest ones are measured a second time.
SCREENING_ROWS = 24
MIN_RARE_ROWS = 1000  # Rows of the rarer classes, in the folds that are used.
MIN_WORD_ROWS = 2000  # The same for words, each of which only a few rows have.
LEAST_IMPORTANCE = 0.003  # Of an attribute that is said to matter.
SIGNIFICANCE_LEVEL = 0.05  # For all the attributes together.
PERIODS = 30  # Rows in time order are not independent, so stretches of time stand in for them.
SECONDS = 1.0  # Kept for this out of a budget.


@dataclass(frozen=True, eq=False)
class Importance:
    """This holds one attribute's importance. Its arrays have an entry per swap of its value."""

    attribute: str
    value: float
    low: float  # The ends of its 95% interval.
    high: float
    is_clear: bool  # Whether it is beyond chance, allowing for the number of attributes.
    donors: np.ndarray  # The rows that gave their values.
    shifts: np.ndarray  # What that did to the probability of each class.
    weights: np.ndarray
    text: TextColumn | None = None

    @property
    def words(self) -> list[Word]:
        """Return the words that matter most, if this is a text that matters."""
        return self.text.words if self.text and self.is_clear else []


class _Swaps(NamedTuple):
    rows: np.ndarray
    donors: np.ndarray
    weights: np.ndarray  # They undo the favour that rare classes have in the draw.
    before: np.ndarray  # By swap and class.
    shifts: np.ndarray  # By set of columns, swap and class.

    @property
    def sensitivities(self) -> np.ndarray:
        """Return how much each set moves the model. No label is used, so choosing by it is fair."""
        return (self.shifts**2).sum(axis=2) @ self.weights


def of_blend(verification: Verification, seed: int, clock: Clock) -> list[Importance]:
    """Return the importance of each attribute to a verified blend, within the clock's time."""
    dataset, folds = verification.design.dataset, held_out_folds(verification, MIN_RARE_ROWS)
    if dataset.is_temporal and dataset.X.shape[1] == 1:
        return []  # The one channel is all that there is to depend on.
    found = permutation_importance(dataset, folds, seed, lambda: clock.left > 0)
    texts = {
        name: TextColumn(dataset, name, held_out_folds(verification, MIN_WORD_ROWS))
        for name in text_columns(dataset.X)
    }
    return [replace(each, text=texts.get(each.attribute)) for each in found]


def permutation_importance(
    dataset: Dataset, folds: list[HeldOut], seed: int, has_time: Callable[[], bool] = lambda: True
) -> list[Importance]:
    """Return the attributes' importances, largest first.

    Of a wide table, only the attributes that move the model most are listed.
    """
    random, rows = np.random.default_rng(seed), _rows_per_pass(dataset)
    columns = _screen(dataset, folds[0], rows, random)
    first = _swap(dataset, folds, columns[:, None], rows // len(columns), random)
    passes = {column: [(first, j)] for j, column in enumerate(columns)}
    if has_time():
        leaders = columns[np.argsort(-first.sensitivities, kind="stable")[:REPEATED_ATTRIBUTES]]
        second = _swap(dataset, folds, leaders[:, None], rows // len(leaders), random)
        for j, column in enumerate(leaders):
            passes[column].append((second, j))
    units = _units(dataset, np.concatenate([fold.split.test for fold in folds]))
    found = [_importance(dataset, column, swaps, units) for column, swaps in passes.items()]
    return sorted(found, key=lambda each: -each.value)


def _importance(
    dataset: Dataset, column: int, passes: list[tuple[_Swaps, int]], units: np.ndarray
) -> Importance:
    parts = [swaps._replace(shifts=swaps.shifts[j]) for swaps, j in passes]
    rows, donors, weights, before, shifts = map(np.concatenate, zip(*parts, strict=True))
    target, truth = dataset.target, dataset.y[rows]
    rises = target.squared_errors(before + shifts, truth) - target.squared_errors(before, truth)
    some = dataset.guessing(np.arange(0, len(dataset.y), len(dataset.y) // MAX_ROWS + 1))
    guessing = np.average(target.squared_errors(some.scores, some.truth), weights=some.weights)
    rises /= max(guessing, 1e-12)
    value = float(np.average(rises, weights=weights))
    error, freedom = _standard_error(
        (rises - value) * weights / weights.sum(), units[rows], units[donors]
    )
    # The second is Bonferroni's bound, over the attributes that were screened out too.
    tails = np.array([0.025, SIGNIFICANCE_LEVEL / 2 / dataset.X.shape[1]])
    reach, chance = (-stdtrit(freedom, tails) * error).tolist()
    is_clear = value > max(chance, LEAST_IMPORTANCE)
    name = dataset.X.columns[column]
    return Importance(name, value, value - reach, value + reach, is_clear, donors, shifts, weights)


def _units(dataset: Dataset, tested: np.ndarray) -> np.ndarray:
    """Return a code for each row, which is shared by the rows that are not independent."""
    if dataset.groups is not None:
        return np.unique(dataset.groups, return_inverse=True)[1]
    if dataset.order is not None:
        return (
            np.searchsorted(np.sort(dataset.order[tested]), dataset.order) * PERIODS // len(tested)
        )
    return np.arange(len(dataset.y))


def _standard_error(terms: np.ndarray, takers: np.ndarray, givers: np.ndarray) -> tuple[float, int]:
    """Return the standard error of a sum over swaps, and its degrees of freedom.

    Two swaps vary together if they share a unit, whether it took the value or gave it.
    """
    size, is_across = max(takers.max(), givers.max()) + 1, takers != givers
    totals = np.bincount(takers, terms, size) + np.bincount(givers, terms * is_across, size)
    pairs = np.minimum(takers, givers) * size + np.maximum(takers, givers)
    counted_twice = np.bincount(np.unique(pairs, return_inverse=True)[1], terms * is_across)
    variance = max(totals @ totals - counted_twice @ counted_twice, terms @ terms)
    freedom = max(len(np.unique(takers)) - 1, 1)
    return float(np.sqrt(variance * (freedom + 1) / freedom)), freedom


def _rows_per_pass(dataset: Dataset) -> int:
    """Return how many altered rows a pass scores, by the data alone so that a seed repeats it."""
    X = dataset.X
    frames = np.mean([len(series) for series in X.iloc[:, 0]]) if dataset.is_temporal else 0
    characters = mean_length(X[text_columns(X)])
    cells = X.shape[1] * (1 + 10 * frames) + CHARACTER_CELLS * characters
    # A boosted model has a tree per class.
    rows = min(PASS_CELLS / cells, MAX_ROWS * 2 / max(dataset.target.width, 4) ** 0.5)
    if not dataset.classes:  # A number says more of each row than a class does.
        rows = min(rows, MAX_ROWS / 3)
    return max(int(rows), MIN_LONG_ROWS if frames or characters else MIN_ROWS)


def _screen(dataset: Dataset, fold: HeldOut, rows: int, random: np.random.Generator) -> np.ndarray:
    """Return the columns that move the model most, by swapping sets and dividing the strongest."""
    columns, count = np.arange(dataset.X.shape[1]), max(rows // SCREENING_ROWS, MAX_ATTRIBUTES)
    while len(columns) > MAX_ATTRIBUTES:
        sets = np.array_split(random.permutation(columns), min(count, len(columns)))
        moved = _swap(dataset, [fold], sets, max(rows // len(sets), 8), random).sensitivities
        strongest = np.concatenate([sets[j] for j in np.argsort(-moved, kind="stable")])
        columns = np.sort(
            strongest[: max(len(columns) // 5 * (len(columns) > count), MAX_ATTRIBUTES)]
        )
    return columns


def _swap(
    dataset: Dataset,
    folds: list[HeldOut],
    sets: Sequence[np.ndarray] | np.ndarray,
    count: int,
    random: np.random.Generator,
) -> _Swaps:
    """Give about `count` held-out rows other rows' values, in each set of columns in turn."""
    parts = []
    for (_, tested, _), predict in folds:
        # A rare class would otherwise hardly be drawn, though it is what the model is for.
        favour = np.bincount(dataset.strata)[dataset.strata[tested]] ** -0.5
        chances = np.ones(len(tested)) if dataset.weights is None else dataset.weights[tested]
        favour /= np.average(favour, weights=chances)
        chances = chances * favour
        pairs = random.choice(len(tested), (2, -(-count // len(folds))), p=chances / chances.sum())
        rows, donors = tested[pairs]
        table = _swapped(dataset.X, rows, donors, [np.empty(0, int), *sets])
        if dataset.is_temporal:
            table = _at_lengths_of(dataset.X.iloc[np.tile(rows, len(sets) + 1)], table)
        scores = predict(table)
        before, *after = scores.reshape(len(sets) + 1, len(rows), -1)
        shifts = np.swapaxes(after - before, 0, 1)
        parts.append((rows, donors, 1 / favour[pairs].prod(axis=0), before, shifts))
    swaps = _Swaps(*map(np.concatenate, zip(*parts, strict=True)))
    return swaps._replace(shifts=np.swapaxes(swaps.shifts, 0, 1))


def _swapped(
    X: pd.DataFrame, rows: np.ndarray, donors: np.ndarray, sets: list[np.ndarray]
) -> pd.DataFrame:
    """Return a copy of the rows for each set, with the donors' values in its columns."""
    is_swapped = np.zeros((X.shape[1], len(sets), 1), bool)
    for j, columns in enumerate(sets):
        is_swapped[columns, j] = True
    is_number = (X.dtypes == np.float64).to_numpy()
    own, given = (X.iloc[r].loc[:, is_number].to_numpy(float).T[:, None] for r in (rows, donors))
    numbers = np.where(is_swapped[is_number], given, own).reshape(-1, len(sets) * len(rows))
    others = {
        X.columns[j]: X.iloc[:, j].array.take(np.where(is_swapped[j], donors, rows).ravel())
        for j in np.flatnonzero(~is_number)
    }
    table = pd.DataFrame(numbers.T, columns=X.columns[is_number], copy=False)
    if others:
        table = pd.concat([table, pd.DataFrame(others)], axis=1)[X.columns]
    table.attrs = X.attrs
    return table


def _at_lengths_of(own: pd.DataFrame, swapped: pd.DataFrame) -> pd.DataFrame:
    """Cut or repeat each swapped channel to the length of the one that it replaces.

    A longer channel would lengthen the whole series, and so seem to matter whatever it held.
    """
    cells = {
        name: [
            np.resize(given, len(old)) if len(given) and len(old) > 1 else given
            for given, old in zip(swapped[name], own[name], strict=True)
        ]
        for name in swapped
    }
    return from_cells(cells)
