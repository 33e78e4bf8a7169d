"""Find the columns that are useless or harmful to learn from."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from metaselect.data.cells.wording import are_words, count_up, words_per_cell
from metaselect.data.columns.counters import is_counter
from metaselect.data.table import listed
from metaselect.targets.target import Target

MIN_ROWS = 20  # With fewer, any column may look like an identifier.
UNIQUE_SHARE = 0.9
TEXT_SHARE = 0.5  # Of the cells of free text, more than this differ.
TEXT_WORDS = 3  # In a cell of free text, on average.
MIN_NAMES = 100  # The spelling of fewer short names teaches nothing.
SAMPLE = 1000  # Rows in which to look for a column that gives the target away.
COMPARED = 100  # Rows that repeat a number, and are compared with the row that had it first.
LEAK_SHARE = 0.02  # Of the changes of class that chance would give.
NAMED_SHARE = 0.25  # Of the texts, which may have another class's name by chance.
LEAK_CORRELATION = 0.998  # Of ranks. A numeric target, rounded to 20 values, still reaches it.

_INDEX_NAME = re.compile(r"Unnamed: \d+(\.\d+)?")
_ID_NAME = re.compile(r"(?i:(.*[\W_])?id|index|row|#)|.*[a-z](Id|ID)")


def screen(
    X: pd.DataFrame, y: np.ndarray, target: Target, keep: Collection[str]
) -> tuple[pd.DataFrame, list[str]]:
    """Drop empty columns and identifiers, mark free text, and return the table with notes.

    The columns in `keep` are taken for neither identifiers nor text.
    """
    names = X.columns.to_numpy()
    nominal = np.array([dtype.kind != "f" for dtype in X.dtypes], bool)
    rows = np.random.default_rng(0).choice(len(X), min(len(X), SAMPLE), replace=False)
    sample = _as_floats(X.take(rows), nominal)

    # Only a column that does not vary in the sample needs a look at all its rows.
    suspect = ~(np.fmin.reduce(sample, axis=1) < np.fmax.reduce(sample, axis=1))
    whole = _as_floats(X.loc[:, suspect], nominal[suspect])
    low, high = np.zeros(len(names)), np.ones(len(names))
    low[suspect], high[suspect] = np.fmin.reduce(whole, axis=1), np.fmax.reduce(whole, axis=1)
    empty, constant = np.isnan(low), low == high

    text = np.zeros(len(names), bool)
    text[nominal] = [name not in keep and _is_free_text(X[name]) for name in names[nominal]]
    exempt = text | ~(low < high) | X.columns.isin([*keep, *X.attrs.get("dates", ())])
    identifier = np.zeros(len(names), bool)
    for j, name in enumerate(names if len(names) > 1 else ()):
        if not exempt[j] and (nominal[j] or j < 2 or _ID_NAME.fullmatch(name)):
            identifier[j] = _is_identifier(X[name])
    counter = ~(exempt | nominal | identifier) & _counter_candidates(sample) & (len(X) >= MIN_ROWS)
    counter[counter] = [is_counter(_without_copies(X, name)) for name in names[counter]]
    # Where there is nothing else to learn from, evenly spaced numbers are the data.
    if not (empty | constant | identifier | counter).all():
        identifier |= counter
    dropped = empty | identifier
    leaks = _separates(sample, target.strata(y)[rows], nominal)
    if target.classes:
        for j in np.flatnonzero(text).tolist():
            leaks[j] |= _names_the_class(X.iloc[rows, j], y[rows], target.classes)
    else:
        leaks |= _ranks_alike(sample, y[rows]) & ~nominal
    noun = target.noun
    found = {
        "Left out as empty: {}.": empty,
        "Left out as identifiers: {}. List one under `types` to keep it.": identifier,
        "Read as free text: {}.": text,
        "Constant, and so of no use: {}.": constant,
        f"Gives the {noun} away: {{}}. If it is not known before the {noun} is, `ignore` it.": (
            leaks & ~dropped
        ),
    }
    notes = [note.format(listed(names[mask])) for note, mask in found.items() if mask.any()]
    X = X.astype(dict.fromkeys(names[text], "str")) if text.any() else X
    return (X.loc[:, ~dropped] if dropped.any() else X), notes


def _as_floats(X: pd.DataFrame, nominal: np.ndarray) -> np.ndarray:
    """Return a matrix with a row for each column, which holds its numbers or category codes."""
    values = np.empty(X.shape[::-1])
    values[~nominal] = X.loc[:, ~nominal].to_numpy(np.float64).T
    for j in np.flatnonzero(nominal):
        codes = pd.Categorical(X.iloc[:, j]).codes
        values[j] = np.where(codes < 0, np.nan, codes)
    return values


def _is_free_text(column: pd.Series) -> bool:
    """Return whether the cells are phrases that mostly differ, or names that nearly all do."""
    cells = column.array.categories
    if len(cells) < MIN_ROWS or len(cells) <= TEXT_SHARE * column.count():
        return False
    is_named_as_id = _ID_NAME.fullmatch(column.name) or _INDEX_NAME.fullmatch(column.name)
    are_names = len(cells) > max(UNIQUE_SHARE * column.count(), MIN_NAMES) and not is_named_as_id
    if words_per_cell(cells) >= TEXT_WORDS:
        return True
    return are_names and are_words(cells) and not count_up(cells)


def _names_the_class(cells: pd.Series, y: np.ndarray, classes: Sequence[str]) -> bool:
    """Return whether nearly every text has its own class's name, and few have another's."""
    texts, names = cells.astype("str").fillna("").str.lower(), np.char.lower(classes)
    own, other = (
        np.mean([name in text for name, text in zip(names[codes], texts, strict=True)])
        for codes in (y, (y + 1) % len(names))
    )
    return bool(own > 1 - LEAK_SHARE and other < NAMED_SHARE)


def _counter_candidates(sample: np.ndarray) -> np.ndarray:
    """Return which columns of a sample hold whole numbers that mostly differ, as a quick sieve."""
    whole = ~(np.floor(sample) < sample).any(axis=1)
    steps = np.diff(np.sort(sample[whole], axis=1), axis=1) > 0
    whole[whole] = steps.sum(axis=1) > sample.shape[1] / 2
    return whole


def _without_copies(X: pd.DataFrame, name: str) -> np.ndarray:
    """Return a column with each value once, if it repeats only where whole rows were copied."""
    values = X[name].to_numpy()
    _, first, codes = np.unique(values, return_index=True, return_inverse=True)
    again = np.flatnonzero(first[codes] != np.arange(len(values)))[:COMPARED]
    copies, originals = (
        X.take(rows).reset_index(drop=True) for rows in (again, first[codes[again]])
    )
    return values[first] if copies.equals(originals) else values


def _is_identifier(column: pd.Series) -> bool:
    is_index = bool(_INDEX_NAME.fullmatch(column.name))
    if column.dtype.kind != "f":
        levels = len(column.array.categories)
        return levels >= (2 if is_index else MIN_ROWS) and levels > UNIQUE_SHARE * column.count()
    values = column.to_numpy()
    if is_index:
        return not (values % 1).any()
    if len(values) < MIN_ROWS or not _ID_NAME.fullmatch(column.name):
        return False
    return not (values % 1).any() and column.nunique() > UNIQUE_SHARE * len(values)


def _ranks_alike(sample: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return a mask of the columns that put the rows in almost the target's order, or reverse."""
    ranks = pd.DataFrame(np.vstack([y, sample])).rank(axis=1).to_numpy()
    known = ~np.isnan(ranks[1:])
    counts = known.sum(axis=1, keepdims=True)
    with np.errstate(invalid="ignore"):
        a, b = (
            np.where(known, part - np.where(known, part, 0).sum(axis=1, keepdims=True) / counts, 0)
            for part in (ranks[:1], ranks[1:])
        )
        correlation = (a * b).sum(axis=1) / np.sqrt((a**2).sum(axis=1) * (b**2).sum(axis=1))
    return (np.abs(correlation) >= LEAK_CORRELATION) & (counts[:, 0] >= MIN_ROWS)


def _separates(sample: np.ndarray, y: np.ndarray, nominal: np.ndarray) -> np.ndarray:
    """Return a mask of the columns that almost perfectly separate the strata `y` once sorted."""
    sizes = np.bincount(y)
    by_chance = len(y) * (1 - np.sum((sizes / len(y)) ** 2))
    if by_chance < 12:  # In so few rows, one of many columns would do it by luck.
        return np.zeros(len(sample), bool)
    classes = y.astype(np.int16)[np.argsort(sample, axis=1)]
    values = np.sort(sample, axis=1)
    changes = classes[:, 1:] != classes[:, :-1]
    steps = (values[:, 1:] != values[:, :-1]) & ~np.isnan(values[:, :-1])
    # Few values may map to the classes in any order. Many must fall into a range per class.
    within_values = (changes & ~steps).sum(axis=1)
    between_ranges = np.where(nominal, np.inf, changes.sum(axis=1) - np.count_nonzero(sizes) + 1)
    excess_changes = np.where(steps.sum(axis=1) < len(y) / 10, within_values, between_ranges)
    return excess_changes <= LEAK_SHARE * by_chance
