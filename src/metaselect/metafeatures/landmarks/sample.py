"""All landmarks share these rows and folds, so that their differences have little noise."""

from functools import cached_property
from typing import Any

import numpy as np

from metaselect.metafeatures.landmarks.growing import BINS
from metaselect.metafeatures.measure import require, require_classes, require_variation, shared
from metaselect.metafeatures.multivariate import gram
from metaselect.metafeatures.order import rank
from metaselect.metafeatures.table import MeasuredTable
from metaselect.numerics.resampling import deal_folds
from metaselect.numerics.sampling import stratified_sample

MAX_COMPONENTS = 300
FOLDS = 10
LOGIT_FLOOR = -40  # For the softmax, which then gives no subnormal number in single precision.
MIN_GROUPS = 50  # With fewer, one row of each would be too few to learn from.


class Sample:
    """This holds the `landmark_rows` of a table, encoded as classifiers see them."""

    def __init__(self, table: MeasuredTable) -> None:
        self.table = table
        self.rows = landmark_rows(table)
        self.X = table.encoded[self.rows]
        self.y = np.unique(table.y[self.rows], return_inverse=True)[1]
        self.counts = np.bincount(self.y)
        self.n, self.p = self.X.shape
        self.k = len(self.counts)
        self.onehot = np.eye(self.k)[self.y]
        self.memo: dict[Any, Any] = {}

    def folds(self, count: int, repeats: int = 1) -> np.ndarray:
        """Return each row's stratified fold, with a row per repeat."""
        random = self.table.random()
        return np.array([deal_folds(self.y, count, random) for _ in range(repeats)])

    @cached_property
    def fold(self) -> np.ndarray:
        """Return each row's fold in the cross-validation that the landmarks share."""
        return self.folds(FOLDS)[0]

    @cached_property
    def components(self) -> np.ndarray:
        """Return the centred attributes or, if they are many, their principal components."""
        centred = self.X - self.X.mean(axis=0)
        if self.p <= min(self.n, MAX_COMPONENTS):
            return centred
        values, vectors = np.linalg.eigh(gram(centred))
        values, vectors = values[-MAX_COMPONENTS:], vectors[:, -MAX_COMPONENTS:]
        return centred @ vectors if self.n >= self.p else vectors * np.sqrt(values.clip(0))

    @cached_property
    def bins(self) -> np.ndarray:
        """Return a row per attribute with its values' ranks or, past `BINS` values, quantiles."""
        codes, ranks = rank(np.ascontiguousarray(self.X.T))
        few = codes.max(axis=1, keepdims=True) < BINS
        return np.where(few, codes, ranks * BINS // self.n).astype(np.uint8)

    def mistakes(self, probabilities: np.ndarray) -> np.ndarray:
        """Return each row's chance of being misclassified, if ties are broken at random."""
        chosen = probabilities >= probabilities.max(axis=1, keepdims=True) - 1e-9
        return 1 - chosen[np.arange(self.n), self.y] / chosen.sum(axis=1)

    def brier(self, probabilities: np.ndarray) -> float:
        """Return half the Brier score, which equals the error rate for certain predictions."""
        return np.square(probabilities - self.onehot).sum() / (2 * self.n)


@shared
def landmark_rows(table: MeasuredTable) -> np.ndarray:
    """Return a stratified sample, with one row per group, whose others would reveal its class."""
    rows = np.arange(table.n)
    if table.groups is not None:
        firsts = np.sort(np.unique(table.groups, return_index=True)[1])
        rows = firsts if len(firsts) >= max(MIN_GROUPS, 2 * table.k) else rows
    return rows[stratified_sample(table.y[rows], table.max_landmark_rows, table.seed)]


@shared
def sample_of(table: MeasuredTable) -> Sample:
    """Return the table's sample for landmarks, or raise Undefined if nothing can be learnt."""
    require_classes(table)
    require_variation(table)
    require(table.counts.max() > 1, "no class has two examples, so none can be held out")
    return Sample(table)
