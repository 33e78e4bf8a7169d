"""Choosing an algorithm's params by cross-validation inside a training part."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from metaselect.algorithms.algorithm import Algorithm, combinations, label_of
from metaselect.data.dataset import Split
from metaselect.evaluation.folds import Fold
from metaselect.numerics.resampling import k_fold
from metaselect.targets.losses import LOSSES
from metaselect.targets.target import Predictions

INNER_FOLDS = 5


class Tuning(NamedTuple):
    """The values that tuning chose, and the combinations that it could not fit."""

    chosen: dict[str, Any]  # The value of each parameter.
    passed_over: dict[str, str]  # The error that each impossible combination raised, by its label.


def tune(
    algorithm: Algorithm, fold: Fold, seed: int, predict: Callable[[Algorithm, Fold], Predictions]
) -> Tuning:
    """Choose the values of least loss on the fold's training rows, or the first in a tie.

    The inner folds keep groups whole and test later rows on earlier ones, as the outer folds do,
    and each has preprocessing of its own. A combination that raises an error in any of them is
    passed over, unless all do.
    """
    candidates, training = combinations(algorithm.tune), fold.dataset.take(fold.split.train)
    metrics = training.target.metrics
    loss = LOSSES[metrics[0] if algorithm.tune_by == "error" else algorithm.tune_by]
    if not loss.applies_to(training.target.task):
        raise ValueError(
            f"tune_by: {loss.name} does not apply to {training.target.task}. "
            f"Choose from {', '.join(metrics)}."
        )
    masks = k_fold(training.strata, INNER_FOLDS, np.random.default_rng(seed), training.dependence)
    splits = [Split(np.flatnonzero(train), np.flatnonzero(test)) for train, test in masks]
    if not splits:
        return Tuning(candidates[0], {})
    parts: dict[int, list[Predictions]] = {position: [] for position in range(len(candidates))}
    passed_over = {}
    for split in splits:
        inner = Fold(training, split, fold.preparation.imputation, seed, [algorithm.input])
        inner.keep(algorithm.input)
        for position in list(parts):
            try:
                parts[position].append(predict(algorithm.with_params(candidates[position]), inner))
            except (OSError, ImportError, MemoryError):
                raise  # The machine is the cause, and the same value may work next time.
            except Exception as error:
                del parts[position]
                if not parts:
                    raise
                passed_over[label_of(candidates[position])] = f"{type(error).__name__}: {error}"
    rows = np.concatenate([split.test for split in splits])
    outcomes = [training.outcomes(rows, Predictions.joined(found)) for found in parts.values()]
    losses = [loss.as_loss(loss.value(each)) for each in outcomes]
    if np.isnan(losses).all():
        raise ValueError(f"tune_by: {loss.name} is undefined here. It needs {loss.needs}.")
    return Tuning(candidates[list(parts)[np.nanargmin(losses)]], passed_over)
