"""How long each algorithm is likely to take, learnt from the times in a study."""

import re

import numpy as np
import pandas as pd

from metaselect.advice.evidence import Evidence

FOLDS = 10
SWEEPS = 150


class Timing:
    """Seconds as a sum of terms in the rows, attributes and classes, with no negative weight.

    Unlike a fit in logarithms, this keeps fixed overheads from flattening the growth with size.
    """

    def __init__(self, evidence: Evidence) -> None:
        seconds, shapes = evidence.table.seconds, evidence.shapes
        assert seconds is not None
        self.names = seconds.columns
        fits = np.array([_fits(protocol, n) for protocol, n in shapes[["protocol", "rows"]].values])
        per_fit = seconds.to_numpy().T / fits + 1e-4
        terms = _terms(*shapes[["rows", "attributes", "classes"]].to_numpy(float).T)
        known = ~np.isnan(per_fit)
        # Multiplicative updates for the Itakura–Saito divergence, which weighs errors as ratios.
        self.weights = np.nanmean(per_fit, axis=1)[:, None] / terms.mean(axis=1) / len(terms)
        for _ in range(SWEEPS):
            fitted = self.weights @ terms
            rise = np.where(known, per_fit / fitted**2, 0) @ terms.T
            self.weights *= rise / ((known / fitted) @ terms.T)

    def fold_seconds(self, rows: int, attributes: int, classes: int) -> pd.Series:
        """For one of ten folds: about what a single fit on all the rows takes."""
        return pd.Series(self.weights @ _terms(rows, attributes, classes), self.names)


def _terms(n: np.ndarray | int, p: np.ndarray | int, k: np.ndarray | int) -> np.ndarray:
    # Quadratic methods switch to approximations on a few thousand rows.
    return np.array([n**0, p, k, n, n * p, n * k, n * p * k, n * np.minimum(n, 4000)], float)


def _fits(protocol: str, rows: int) -> int:
    """From a description such as "2 x 10-fold"."""
    counts = [int(count) for count in re.findall(r"\d+", protocol)]
    return rows if protocol == "leave-one-out" else int(np.prod(counts))
