"""Classes that drift with a date, or run in the order of the rows."""

import re

import numpy as np

from metaselect.evaluation.structure.cells import Cells, at_most

MIN_Z_SCORE = 4.5  # Standard errors. Several scales and columns are tried, and the tail is long.
# Of the class's variance, that time must explain.
MIN_SHARE_BY_DATE, MIN_SHARE_BY_ROW = 0.005, 0.03
FEWEST_PERIODS, FEWEST_TIMES = 8, 3
MOST_GAPS = 0.2  # The share of the rows that may lack a date. They count as the earliest.
SORTED_SHARE = 0.7  # In a file that is sorted by class, two runs hold this much of each.
WINDOWS, WINDOW = 100, 100  # A long table is read in so many stretches of so many rows.
MAX_CLASSES = 8

_BIRTH = re.compile(r"(?i:birth|(?<![a-z])(born|dob)(?![a-z]))|[a-z](Born|DOB|Dob)(?![a-z])")


def by_date(cells: Cells, rows: np.ndarray, random: np.random.Generator) -> str | None:
    """Return the date column with which the class of these rows drifts most, if there is one.

    Either the classes' shares drift, or the way in which the class depends on the attributes.
    """
    drifts = {}
    for j in np.flatnonzero(cells.dates):
        dated = rows[np.isfinite(cells.values[j, rows])]
        if len(dated) < (1 - MOST_GAPS) * len(rows) or _BIRTH.search(cells.names[j]):
            continue
        dated = _stretches(dated[np.argsort(cells.values[j, dated])])
        times, classes = cells.values[j, dated], _indicators(cells.y[dated])
        attributes = _attributes(cells, dated, classes, random)
        # These sum to 0 over all the rows but, where the relation moves, not by period.
        scores = _residuals(classes[:, :1], attributes) * attributes
        drifts[j] = max(_drift(classes, times), _drift(scores, times) * scores.shape[1] ** 0.5)
    if max(drifts.values(), default=0) < MIN_SHARE_BY_DATE:
        return None
    return cells.names[max(drifts, key=drifts.__getitem__)]


def runs_in_file(cells: Cells, rows: np.ndarray, random: np.random.Generator) -> bool:
    """Return whether the classes run in the file's order, beyond what the attributes explain.

    A file that is simply sorted by class says nothing of time, and does not count.
    """
    in_file = cells.positions[np.isin(cells.positions, rows)]
    read = _stretches(in_file)
    classes, places = _indicators(cells.y[read]), np.arange(len(read))
    if _drift(classes, places) < MIN_SHARE_BY_ROW or _is_sorted_by_class(cells.y[in_file]):
        return False
    unexplained = _residuals(classes, _attributes(cells, read, classes, random))
    return _drift(unexplained, places) * unexplained.var() / classes.var() >= MIN_SHARE_BY_ROW


def _stretches(rows: np.ndarray) -> np.ndarray:
    """Return all the rows, or evenly spaced runs of them, which show quick and slow change."""
    if len(rows) <= WINDOWS * WINDOW:
        return rows
    starts = np.linspace(0, len(rows) - WINDOW, WINDOWS).astype(np.int64)
    return rows[(starts[:, None] + np.arange(WINDOW)).ravel()]


def _indicators(y: np.ndarray) -> np.ndarray:
    """Return a centred column for each of the commonest classes."""
    marks = y[:, None] == np.argsort(-np.bincount(y), kind="stable")[:MAX_CLASSES]
    return marks - marks.mean(axis=0)


def _attributes(
    cells: Cells, rows: np.ndarray, classes: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Return standardised columns: a number's ranks, or a nominal value's class shares."""
    columns = [np.zeros(len(rows))]
    for j in at_most(len(rows) // 8, cells.some_columns(random), random):
        _, codes, counts = np.unique(cells.values[j, rows], return_inverse=True, return_counts=True)
        if cells.numeric[j] and not cells.dates[j]:
            columns.append((np.cumsum(counts) - counts / 2)[codes])
        elif not cells.numeric[j] and len(counts) < len(rows) / 20:
            columns += [(np.bincount(codes, c) / counts)[codes] for c in classes.T[:-1][:2]]
    varied = np.array([c for c in columns if np.ptp(c) > 1e-9]).reshape(-1, len(rows)).T
    return (varied - varied.mean(axis=0)) / varied.std(axis=0)


def _residuals(targets: np.ndarray, predictors: np.ndarray) -> np.ndarray:
    gram = predictors.T @ predictors + np.eye(predictors.shape[1])
    return targets - predictors @ np.linalg.solve(gram, predictors.T @ targets)


def _drift(values: np.ndarray, times: np.ndarray) -> float:
    """Return the most variance, beyond chance, that periods of any one length explain.

    The columns are centred, and the rows are in time order.
    """
    n, is_new = len(values), np.diff(times, prepend=-np.inf) > 0
    covariance = values.T @ values / n
    total, squares = np.trace(covariance), np.square(covariance).sum()
    # Heavy tails, as of a rare class, add to the variance of a sum of squares.
    tails = max(np.square(np.square(values).sum(axis=1)).mean() - total**2 - 2 * squares, 0)
    first_at_time = np.maximum.accumulate(np.where(is_new, np.arange(n), 0))
    most, length = 0.0, 4
    while length <= n / FEWEST_PERIODS and is_new.sum() >= FEWEST_TIMES:
        starts = np.flatnonzero(np.diff(first_at_time // length, prepend=-1))
        sizes = np.diff(starts, append=n)
        between = (np.square(np.add.reduceat(values, starts)).sum(axis=1) / sizes).sum()
        excess = between - (len(sizes) - 1) * total
        if excess > MIN_Z_SCORE * np.sqrt(2 * len(sizes) * squares + tails * (1 / sizes).sum()):
            most = max(most, excess / (total * n))
        length *= 4
    return most


def _is_sorted_by_class(y: np.ndarray) -> bool:
    starts = np.flatnonzero(np.diff(y, prepend=-1))
    lengths, counts = np.diff(starts, append=len(y)), np.bincount(y)
    longest = [np.sort(lengths[y[starts] == c])[-2:].sum() for c in range(len(counts))]
    # Square roots let a rare class count, without one of three members deciding.
    return bool(np.average(longest / np.maximum(counts, 1), weights=counts**0.5) > SORTED_SHARE)
