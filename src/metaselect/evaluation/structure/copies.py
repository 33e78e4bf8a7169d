"""Rows that are equal more often than chance would make them."""

import numpy as np

from metaselect.evaluation.structure.cells import Cells, Related, as_groups, at_most, repeated_share

LEAST_SHARE = 0.02  # Fewer copied rows than this could not move an error rate visibly.
FEWEST_ROWS, FEWEST_PATTERNS = 8, 10
# The most rows of a pattern that chance may expect, if its repeats are copies.
MAX_EXPECTED_ROWS = 0.2
MIN_EXCESS = 4  # Copies must outnumber those expected by chance so many times.
MIN_CLASS_AGREEMENT = 0.4  # Equal rows whose classes agree less than this are different cases.
PROBES = 2000


def find(cells: Cells, patterns: np.ndarray, random: np.random.Generator) -> Related | None:
    """Group the equal rows, if they agree in class and chance would not have repeated them."""
    least = max(LEAST_SHARE, FEWEST_ROWS / len(patterns))
    if patterns.max() < FEWEST_PATTERNS or repeated_share(patterns) < least:
        return None
    groups = as_groups(patterns)
    if cells.agreement_within(groups) < MIN_CLASS_AGREEMENT:
        return None
    if unlikely_repeats(cells, np.arange(len(cells.values)), groups, random) < least:
        return None
    return Related(groups, tuple(cells.names))


def _expected_repeats(cells: Cells, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return how many rows would equal each of these if the `columns` were independent."""
    n = len(cells.y)
    expected = np.full(len(rows), float(n))
    for j in columns:
        own = cells.values[j, rows]
        if cells.text[j]:
            expected[np.isfinite(own)] = 0  # No two people write the same.
        else:
            ranked = np.sort(cells.values[j])
            expected *= (ranked.searchsorted(own, "right") - ranked.searchsorted(own)) / n
        if expected.max() < 1e-3:
            break
    return expected


def unlikely_repeats(
    cells: Cells, columns: np.ndarray, patterns: np.ndarray, random: np.random.Generator
) -> float:
    """Return the share of rows that repeat in these columns where chance would not have it."""
    rows = at_most(PROBES, np.arange(len(patterns)), random)
    expected = _expected_repeats(cells, columns, rows)
    unlikely = expected < MAX_EXPECTED_ROWS
    repeats = np.sum(unlikely & (np.bincount(patterns)[patterns[rows]] > 1))
    return repeats / len(rows) if repeats > MIN_EXCESS * expected[unlikely].sum() else 0.0
