"""Choosing an algorithm's params by cross-validation inside a training part."""

from collections.abc import Callable
from typing import Any

import numpy as np

from metaselect.algorithms.algorithm import Algorithm, combinations
from metaselect.data.dataset import Split
from metaselect.evaluation.folds import Fold
from metaselect.evaluation.losses import LOSSES
from metaselect.evaluation.outcomes import Outcomes, Predictions
from metaselect.numerics.resampling import k_fold

INNER_FOLDS = 5


def tune(
    algorithm: Algorithm, fold: Fold, seed: int, predict: Callable[[Algorithm, Fold], Predictions]
) -> dict[str, Any]:
    """The values in `algorithm.tune` of least loss on the fold's training rows; the first in a tie.

    The inner folds keep groups whole and test later rows on earlier ones, as the outer folds do,
    and each has preprocessing of its own.
    """
    candidates, loss = combinations(algorithm.tune), LOSSES[algorithm.tune_by]
    training = fold.dataset.take(fold.split.train)
    masks = k_fold(training.y, INNER_FOLDS, np.random.default_rng(seed), training.dependence)
    splits = [Split(np.flatnonzero(train), np.flatnonzero(test)) for train, test in masks]
    if not splits:
        return candidates[0]
    parts: list[list[Predictions]] = [[] for _ in candidates]
    for split in splits:
        inner = Fold(training, split, fold.preparation.imputation, seed, [algorithm.input])
        inner.keep(algorithm.input)
        for values, found in zip(candidates, parts, strict=True):
            found.append(predict(algorithm.with_params(values), inner))
    rows = np.concatenate([split.test for split in splits])
    outcomes = [Outcomes.of(training, rows, Predictions.joined(found)) for found in parts]
    losses = [loss.as_loss(loss.value(each)) for each in outcomes]
    if np.isnan(losses).all():
        raise ValueError(f"tune_by: {loss.name} is undefined here. It needs {loss.needs}.")
    return candidates[np.nanargmin(losses)]
