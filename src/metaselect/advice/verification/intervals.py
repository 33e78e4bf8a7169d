"""Learning a blend's prediction intervals from its out-of-fold errors."""

import math
from dataclasses import replace

import numpy as np

from metaselect.algorithms.catalogue import ERROR_SIZE
from metaselect.data.dataset import Dataset, Split
from metaselect.evaluation.fitting import fit_fold
from metaselect.evaluation.folds import Fold
from metaselect.models.intervals import Intervals, size_inputs
from metaselect.models.members import FoldModel
from metaselect.numerics.dependence import Dependence
from metaselect.numerics.resampling import k_fold
from metaselect.numerics.sampling import as_weighted
from metaselect.targets.numbers.conformal import Conformal
from metaselect.targets.numbers.target import Numbers

FOLDS = 3
FEWEST_ROWS, MOST_ROWS = 60, 6000  # Of those from which the size of an error is learnt.
MOST_RECORDS = 0.1  # The share of the latest fifth of the rows that may pass the earlier range.
LEAST_SIZE = 0.05  # Of the mean error, so that no row's residual is divided by next to nothing.


def future_range(data: Dataset) -> tuple[float, float]:
    """Return the range that later values of the target are expected to keep to.

    It is the training range, except on a side where the target keeps setting records in time.
    """
    low, high = float(data.y.min()), float(data.y.max())
    if data.order is None:
        return low, high
    past, latest = np.split(data.y[np.argsort(data.order, kind="stable")], [len(data.y) * 4 // 5])
    most = max(MOST_RECORDS * len(latest), 2)
    falls, rises = np.sum(latest < past.min()) > most, np.sum(latest > past.max()) > most
    floor = 0.0 if low >= 0 else -math.inf  # A quantity that was never negative stays so.
    return (floor if falls else low), (math.inf if rises else high)


def fit_intervals(
    dataset: Dataset, tested: np.ndarray, predicted: np.ndarray, seed: int
) -> Intervals:
    """Fit intervals to the out-of-fold predictions of the `tested` rows.

    A small model learns the size of each row's error. It is cross-fitted, so that the residuals are
    divided by sizes that were predicted without them, as those of new rows will be.
    """
    random = np.random.default_rng(seed)
    rows = np.sort(random.permutation(len(predicted))[:MOST_ROWS])
    sample, predicted = dataset.take(tested[rows]), predicted[rows]
    errors = np.abs(sample.y - predicted)
    least = LEAST_SIZE * errors.mean() or 1e-9 * dataset.target.scale
    sizes, models = np.zeros(len(rows)), []
    if len(rows) >= FEWEST_ROWS and np.ptp(errors) > least:
        X = size_inputs(sample.X, predicted)
        X.attrs = {}
        learnt = replace(sample, X=X, y=errors, target=Numbers.of(errors), order=None)
        for train, test in k_fold(learnt.strata, FOLDS, random, Dependence.of(learnt.groups)):
            split = Split(np.flatnonzero(train), np.flatnonzero(test))
            fold = Fold(learnt, split, "simple", seed, [ERROR_SIZE.input])
            fitted, result = fit_fold(ERROR_SIZE, fold, seed)
            sizes[test] = result.predictions.predicted
            models.append(FoldModel(fold.preparation, fitted))
    drawn = as_weighted(len(rows), sample.weights)
    conformal = Conformal.fit(predicted[drawn], np.maximum(sizes, least)[drawn], sample.y[drawn])
    return Intervals(models, least, conformal, *future_range(dataset))
