"""Choosing pairs of codes and ratios by how much of the target they explain."""

from itertools import combinations

import numpy as np
import pandas as pd

from metaselect.preprocessing.target_encoding import class_sums, keys_of, smoothing_of

BINS = 12
PARENTS = 12  # The columns from which pairs or ratios are tried.
OPERATIONS = np.divide, np.subtract, np.multiply


def explained(codes: np.ndarray, centred: np.ndarray) -> float:
    """Return the fall in squared error from knowing the code, with each row left out in turn."""
    counts, sums = class_sums(codes, centred, 0)
    own = np.bincount(codes, np.einsum("ij,ij->i", centred, centred))
    weight = 1 / (counts - 1 + smoothing_of(counts, sums, own.sum() / len(codes)))
    squares = (sums**2).sum(axis=1)
    return float((2 * weight * (squares - own) - weight**2 * ((counts - 2) * squares + own)).sum())


def best_pairs(values: np.ndarray, centred: np.ndarray, count: int) -> np.ndarray:
    """Return the pairs of columns whose joint value explains more than either does alone."""
    codes = [pd.factorize(keys_of(column))[0] for column in values.T]
    alone = np.array([explained(column, centred) for column in codes])
    gains = {}
    for a, b in combinations(np.argsort(-alone, kind="stable")[:PARENTS], 2):
        joint = codes[a] * (codes[b].max() + 1) + codes[b]
        if joint.max() > len(joint):
            joint = pd.factorize(joint)[0]
        gains[a, b] = explained(joint, centred) - max(alone[a], alone[b])
    return _best(gains, count, 2)


def best_ratios(numbers: np.ndarray, centred: np.ndarray, count: int) -> np.ndarray:
    """Return the ratios, differences and products that explain more than their parts do.

    Each is a row of two columns and an operation.
    """
    alone = np.array([explained(_quantiles(column), centred) for column in numbers.T])
    pairs = combinations(np.argsort(-alone, kind="stable")[:PARENTS], 2)
    recipes = np.array([(*pair, o) for pair in pairs for o in range(len(OPERATIONS))], np.int64)
    gains = {
        tuple(recipe): explained(_quantiles(column), centred) - alone[recipe[:2]].max()
        for recipe, column in zip(recipes, combine(numbers, recipes).T, strict=True)
    }
    return _best(gains, count, 3)


def combine(numbers: np.ndarray, recipes: np.ndarray) -> np.ndarray:
    """Return a column per recipe. A result that is not finite is missing."""
    made = np.empty((len(recipes), len(numbers)))
    with np.errstate(all="ignore"):
        for row, (a, b, operation) in zip(made, recipes, strict=True):
            OPERATIONS[operation](numbers[:, a], numbers[:, b], out=row)
    return np.where(np.isfinite(made), made, np.nan).T


def _quantiles(column: np.ndarray) -> np.ndarray:
    edges = np.sort(column)[len(column) * np.arange(1, BINS) // BINS]
    return (column > edges[:, None]).sum(axis=0, dtype=np.uint8) + BINS * np.isnan(column)


def _best(gains: dict[tuple, float], count: int, width: int) -> np.ndarray:
    ranked = sorted((key for key in gains if gains[key] > 0), key=lambda key: -gains[key])
    return np.array(ranked[:count], np.int64).reshape(-1, width)
