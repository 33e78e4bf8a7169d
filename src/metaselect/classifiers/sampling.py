"""Samples of training rows that keep every class."""

import numpy as np
from numpy.random import RandomState


def sample_rows(codes: np.ndarray, limit: int, random: RandomState) -> np.ndarray:
    """About `limit` row positions, in the classes' proportions but with a floor for rare ones."""
    if len(codes) <= limit:
        return np.arange(len(codes))
    counts = np.bincount(codes)
    quotas = np.maximum(counts * limit // len(codes), max(limit // (10 * len(counts)), 1))
    return np.flatnonzero(_draw(codes, quotas, random))


def hold_out(codes: np.ndarray, limit: int, random: RandomState) -> np.ndarray:
    """A mask of a third of the rows, or about `limit` if fewer. It never takes a whole class."""
    share = min(1 / 3, limit / len(codes))
    return _draw(codes, np.round(np.bincount(codes) * share), random)


def _draw(codes: np.ndarray, quotas: np.ndarray, random: RandomState) -> np.ndarray:
    order = np.lexsort((random.random_sample(len(codes)), codes))
    grouped = codes[order]
    rank_in_class = np.arange(len(codes)) - np.searchsorted(grouped, grouped)
    drawn = np.empty(len(codes), dtype=bool)
    drawn[order] = rank_in_class < quotas[grouped]
    return drawn
