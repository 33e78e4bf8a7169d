"""Keeping the table narrow: columns that depend on the class and say different things."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

Columns = dict[str, np.ndarray]

EVENT_SHARE = 0.35  # Events were fitted to the classes, so their scores flatter them.
BASIC_SHARE = 0.2  # At most, for the channels' means, minima and maxima.
REDUNDANCY = 0.8  # The share of its score that a copy of a chosen column loses.


def shortlist(columns: Columns, y: np.ndarray, size: int, always: Sequence[str]) -> Columns:
    """Return the most relevant columns, so that many channels need not be held at full width."""
    if len(columns) <= size:
        return columns
    best = np.argsort(-_relevance(_matrix(columns), y), kind="stable")[:size]
    return {name: v for j, (name, v) in enumerate(columns.items()) if j in best or name in always}


def choose(
    events: Columns, summaries: Columns, basic: Sequence[str], y: np.ndarray, width: int
) -> list[str]:
    """Return the names to keep, events first.

    They are picked greedily, in a quota for each sort.
    """
    names, values = np.array([*events, *summaries], dtype=object), _matrix(events | summaries)
    relevance = _relevance(values, y)
    varies = np.ptp(values, axis=0) > 0
    standard = (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-300)
    is_event = np.arange(len(names)) < len(events)
    quotas = [
        (is_event, EVENT_SHARE),
        (np.isin(names, basic), BASIC_SHARE),
        (~is_event, 1),
        (is_event, 1),
    ]
    chosen, overlap = np.zeros(len(names), bool), np.zeros(len(names))
    for sort, share in quotas:
        room = min(round(share * width), width - chosen.sum(), (sort & varies & ~chosen).sum())
        for _ in range(room):
            worth = relevance * (1 - REDUNDANCY * overlap)
            best = np.where(sort & varies & ~chosen, worth, -np.inf).argmax()
            chosen[best] = True
            overlap = np.maximum(overlap, (standard[:, best] @ standard / len(y)) ** 2)
    # Estimators refuse a table without columns, but should still learn the class shares.
    return list(names[chosen] if chosen.any() else names[:1])


def _matrix(columns: Columns) -> np.ndarray:
    return np.column_stack(list(columns.values()))


def _relevance(values: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the share of each column's rank variance that the classes explain (Kruskal-Wallis)."""
    ranks = pd.DataFrame(values).rank() - (len(y) + 1) / 2
    between = (ranks.groupby(y).sum().to_numpy() ** 2 / np.bincount(y)[:, None]).sum(axis=0)
    return between / np.maximum((ranks.to_numpy() ** 2).sum(axis=0), 1e-12)
