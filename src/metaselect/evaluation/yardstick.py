"""What running every algorithm and choosing by cross-validation achieves, with no luck in it.

The least loss on a dataset is partly luck, since it is chosen on the very rows that measure it.
Here each fold is given to the algorithm that did best on the other folds.

References
----------
Tibshirani and Tibshirani (2009). A bias correction for the minimum error rate in cross-validation.
Annals of Applied Statistics 3(2).
"""

import math
from typing import NamedTuple

import numpy as np

from metaselect.numerics.dependence import INDEPENDENT, Dependence
from metaselect.numerics.resampling import deal_folds
from metaselect.targets.losses import Loss
from metaselect.targets.outcomes import Outcomes

FEWEST_FOLDS, MOST_FOLDS = 3, 20  # With other counts, the tested rows are dealt into parts afresh.
PARTS = 5


class Parts(NamedTuple):
    """A division of a dataset's predictions."""

    codes: np.ndarray  # The part of each prediction, counted from 0.
    repeats: np.ndarray  # The repeat of each part. No row is in two parts of one repeat.

    @classmethod
    def of_folds(cls, folds: np.ndarray, repeats: np.ndarray) -> "Parts":
        """Return the folds as parts, given the fold and the repeat of each prediction."""
        _, first, codes = np.unique(folds, return_index=True, return_inverse=True)
        return cls(codes, repeats[first])

    def to_choose_on(
        self, rows: np.ndarray, strata: np.ndarray, dependence: Dependence = INDEPENDENT
    ) -> "Parts":
        """Return these folds or, if they are too few or too small, parts of the tested rows.

        Each argument has an entry per prediction.
        """
        if FEWEST_FOLDS <= np.bincount(self.repeats).max() <= MOST_FOLDS:
            return self
        _, first, places = np.unique(rows, return_index=True, return_inverse=True)
        dealt = deal_folds(strata[first], PARTS, np.random.default_rng(0), dependence.take(first))
        return Parts.of_folds(dealt[places], np.zeros(len(rows), np.int64))

    def losses(self, outcomes: Outcomes, loss: Loss) -> np.ndarray:
        """Return the loss of each part, which is NaN where it is undefined."""
        rows = np.split(
            np.argsort(self.codes, kind="stable"), np.bincount(self.codes).cumsum()[:-1]
        )
        return loss.as_loss(np.array([loss.value(outcomes.take(own)) for own in rows]))


def cross_validated_loss(
    losses: np.ndarray, by_part: np.ndarray, sizes: np.ndarray, repeats: np.ndarray
) -> float:
    """Return the loss of choosing on the other parts of a repeat, or NaN if there are none.

    `losses` has each algorithm's loss on all the predictions, and `by_part` has a row for each
    algorithm. Algorithms that tie share the part. The result is the least of `losses`, plus what
    the choices lose beside that algorithm. So it suits AUROC too, which is no mean of its parts.
    """
    has_result = np.isfinite(losses)
    losses, by_part = losses[has_result], by_part[has_result]
    is_defined = np.isfinite(by_part).all(axis=0) & (len(losses) > 0)
    by_part, sizes, repeats = by_part[:, is_defined], sizes[is_defined], repeats[is_defined]
    others = (repeats[:, None] == repeats) & ~np.eye(len(repeats), dtype=bool)
    if not (is_judged := others.any(axis=0)).any():
        return math.nan
    totals = (by_part * sizes) @ others
    is_chosen = np.isclose(totals, totals.min(axis=0), rtol=1e-9, atol=0)
    chosen = (by_part * is_chosen).sum(axis=0) / is_chosen.sum(axis=0)
    excess = chosen - by_part[losses.argmin()]
    return float(losses.min() + np.average(excess[is_judged], weights=sizes[is_judged]))
