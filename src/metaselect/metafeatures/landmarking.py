"""Landmarks: how cheap relatives of the catalogue's algorithms do on a bounded sample.

After Pfahringer, Bensusan and Giraud-Carrier (2000); the relative ones after Fürnkranz and Petrak
(2001). They resample by themselves, and know nothing of a study's folds or results.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from metaselect.metafeatures.landmarks import boosting, densities, kernels, logistic, trees
from metaselect.metafeatures.landmarks.sample import MAX_ROWS, Sample, sample_of
from metaselect.metafeatures.measure import Measure, shared, summarised
from metaselect.metafeatures.table import Table

Learner = Callable[[Sample], np.ndarray]

LEARNERS: dict[str, Learner] = {
    "majority": densities.majority,
    "stump": trees.stump,
    "lda": densities.linear_discriminant,
    "qda": densities.quadratic_discriminant,
    "logistic": logistic.logistic,
    "naive_bayes": densities.histogram_bayes,
    "1nn": kernels.nearest_neighbour,
    "knn": kernels.nearest_neighbours,
    "kernel": kernels.kernel_ridge,
    "tuned_kernel": kernels.tuned_kernel_ridge,
    "tree": trees.pruned_tree,
    "forest": trees.forest,
    "extra_trees": trees.extra_trees,
    "boosting": boosting.boosting,
}

# The field's usual landmarks, which it reports as accuracies over ten folds.
CLASSIC: dict[str, Learner] = {
    "best_node": trees.stump,
    "random_node": trees.random_stump,
    "worst_node": trees.worst_stump,
    "elite_nn": trees.elite_neighbour,
    "linear_discr": densities.linear_discriminant,
    "naive_bayes": densities.gaussian_bayes,
    "one_nn": kernels.nearest_neighbour,
}


def _predictions(learner: Learner, table: Table) -> np.ndarray:
    return shared(learner)(sample_of(table))


def _error(learner: Learner, table: Table) -> float:
    return sample_of(table).mistakes(_predictions(learner, table)).mean()


def _brier(learner: Learner, table: Table) -> float:
    return sample_of(table).brier(_predictions(learner, table))


@shared
def _least_error(table: Table) -> float:
    return min(_error(learner, table) for learner in LEARNERS.values())


@shared
def _least_brier(table: Table) -> float:
    return min(_brier(learner, table) for learner in LEARNERS.values())


def _relative_error(learner: Learner, table: Table) -> float:
    return _standard_errors(_error(learner, table), _least_error(table), sample_of(table).n)


def _relative_brier(learner: Learner, table: Table) -> float:
    return _standard_errors(_brier(learner, table), _least_brier(table), sample_of(table).n)


def _standard_errors(loss: float, least: float, rows: int) -> float:
    """The distance from the least loss, on Norm_error's scale."""
    rate = np.clip(least, 0.5 / rows, 1 - 0.5 / rows)
    return (loss - least) / np.sqrt(rate * (1 - rate) / rows)


def _fold_accuracies(learner: Learner, table: Table) -> np.ndarray:
    sample = sample_of(table)
    mistakes = sample.mistakes(_predictions(learner, table))
    return 1 - np.bincount(sample.fold, mistakes) / np.bincount(sample.fold)


def _learning_slope(table: Table) -> float:
    """How much the Brier score falls with each doubling of the rows."""
    fall = _brier(kernels.kernel_ridge_on_quarters, table) - _brier(kernels.kernel_ridge, table)
    return fall / np.log2(kernels.QUARTERS)


_KINDS = {
    "error": _error,
    "brier": _brier,
    "relative_error": _relative_error,
    "relative_brier": _relative_brier,
}

MEASURES: dict[str, Measure] = {
    **{
        f"{kind}.{name}": partial(score, learner)
        for kind, score in _KINDS.items()
        for name, learner in LEARNERS.items()
    },
    "landmark_rows": lambda table: min(table.n, MAX_ROWS),
    "learning_slope": _learning_slope,
    "kernel_steepness": lambda table: np.log10(kernels.tuned_setting(sample_of(table))[0]),
    "kernel_ridge": lambda table: np.log10(kernels.tuned_setting(sample_of(table))[1]),
    **summarised({name: partial(_fold_accuracies, learner) for name, learner in CLASSIC.items()}),
}


def notes(table: Table) -> list[str]:
    note = f"Landmarks use a seeded, stratified sample of {MAX_ROWS:,} of {table.n:,} rows."
    return [note] if table.n > MAX_ROWS else []
