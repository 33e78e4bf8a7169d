"""Learning a blend's prediction intervals from its out-of-fold errors."""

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
from metaselect.targets.numbers.conformal import Conformal
from metaselect.targets.numbers.target import Numbers

FOLDS = 3
FEWEST_ROWS, MOST_ROWS = 60, 6000  # Of those from which the size of an error is learnt.
LEAST_SIZE = 0.05  # Of the mean error, so that no row's residual is divided by next to nothing.


def fit_intervals(tested: Dataset, predicted: np.ndarray, target: Numbers, seed: int) -> Intervals:
    """Fit intervals to the out-of-fold predictions of the tested rows.

    A small model learns the size of each row's error. It is cross-fitted, so that the residuals are
    divided by sizes that were predicted without them, as those of new rows will be.
    """
    random = np.random.default_rng(seed)
    rows = np.sort(random.permutation(len(predicted))[:MOST_ROWS])
    tested, predicted = tested.take(rows), predicted[rows]
    errors = np.abs(tested.y - predicted)
    least = LEAST_SIZE * errors.mean() or 1e-9 * target.scale
    sizes, models = np.zeros(len(rows)), []
    if len(rows) >= FEWEST_ROWS and np.ptp(errors) > least:
        X = size_inputs(tested.X, predicted)
        X.attrs = {}
        learnt = replace(tested, X=X, y=errors, target=Numbers.of(errors), order=None)
        for train, test in k_fold(learnt.strata, FOLDS, random, Dependence.of(learnt.groups)):
            split = Split(np.flatnonzero(train), np.flatnonzero(test))
            fold = Fold(learnt, split, "simple", seed, [ERROR_SIZE.input])
            fitted, result = fit_fold(ERROR_SIZE, fold, seed)
            sizes[test] = result.predictions.predicted
            models.append(FoldModel(fold.preparation, fitted))
    conformal = Conformal.fit(predicted, np.maximum(sizes, least), tested.y)
    return Intervals(models, least, conformal, target.low, target.high)
