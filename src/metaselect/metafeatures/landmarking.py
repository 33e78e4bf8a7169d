"""Measure landmarks, which are the scores of cheap learners on a bounded sample.

They resample by themselves, and know nothing of a study's folds or results.

References
----------
Pfahringer, Bensusan and Giraud-Carrier (2000). Meta-learning by landmarking various learning
algorithms. ICML.
Fürnkranz and Petrak (2001). An evaluation of landmarking variants. ECML/PKDD workshop IDDM. The
source of the relative landmarks.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from metaselect.metafeatures.landmarks import boosting, densities, kernels, logistic, trees
from metaselect.metafeatures.landmarks.sample import Sample, landmark_rows, sample_of
from metaselect.metafeatures.measure import Measure, require, shared, summarised
from metaselect.metafeatures.table import MeasuredTable
from metaselect.numerics.rates import norm_error, standard_error

Learner = Callable[[Sample], np.ndarray]
Score = Callable[[Learner, MeasuredTable], float]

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


def _predictions(learner: Learner, table: MeasuredTable) -> np.ndarray:
    return shared(learner)(sample_of(table))


def _error(learner: Learner, table: MeasuredTable) -> float:
    return sample_of(table).mistakes(_predictions(learner, table)).mean()


def _brier(learner: Learner, table: MeasuredTable) -> float:
    return sample_of(table).brier(_predictions(learner, table))


def _relative(score: Score, learner: Learner, table: MeasuredTable) -> float:
    """Return the Norm_error of one landmark among them all."""
    return _norm_errors(table)[score][learner]


@shared
def _norm_errors(table: MeasuredTable) -> dict[Score, dict[Learner, float]]:
    found: dict[Score, dict[Learner, float]] = {}
    for score in (_error, _brier):
        losses = np.array([score(learner, table) for learner in LEARNERS.values()])
        behind = norm_error(losses, standard_error(losses, sample_of(table).n))
        found[score] = dict(zip(LEARNERS.values(), behind, strict=True))
    return found


def _fold_accuracies(learner: Learner, table: MeasuredTable) -> np.ndarray:
    sample = sample_of(table)
    mistakes = sample.mistakes(_predictions(learner, table))
    return 1 - np.bincount(sample.fold, mistakes) / np.bincount(sample.fold)


def _learning_slope(table: MeasuredTable) -> float:
    """Return how much the Brier score falls with each doubling of the rows."""
    fall = _brier(kernels.kernel_ridge_on_quarters, table) - _brier(kernels.kernel_ridge, table)
    return fall / np.log2(kernels.QUARTERS)


def _text_brier(table: MeasuredTable) -> float:
    require(table.text_probabilities.size > 0, "the target is a number")
    sample = sample_of(table)
    probabilities = table.text_probabilities[sample.rows]
    return sample.brier(probabilities[:, np.unique(table.y[sample.rows])])


def _text_share(table: MeasuredTable) -> float:
    """Return how much of the best landmark's gain over guessing the text has alone."""
    own, guessing = _text_brier(table), _brier(densities.majority, table)
    best = min(own, *(_brier(learner, table) for learner in LEARNERS.values()))
    return max(guessing - own, 0) / (guessing - best or 1)


_KINDS: dict[str, Score] = {
    "error": _error,
    "brier": _brier,
    "relative_error": partial(_relative, _error),
    "relative_brier": partial(_relative, _brier),
}

MEASURES: dict[str, Measure] = {
    **{
        f"{kind}.{name}": partial(score, learner)
        for kind, score in _KINDS.items()
        for name, learner in LEARNERS.items()
    },
    "landmark_rows": lambda table: len(landmark_rows(table)),
    "learning_slope": _learning_slope,
    "kernel_steepness": lambda table: np.log10(kernels.tuned_setting(sample_of(table))[0]),
    "kernel_ridge": lambda table: np.log10(kernels.tuned_setting(sample_of(table))[1]),
    **summarised({name: partial(_fold_accuracies, learner) for name, learner in CLASSIC.items()}),
}
TEXT_MEASURES: dict[str, Measure] = {"brier.text": _text_brier, "text_share": _text_share}


def notes(table: MeasuredTable) -> list[str]:
    """Return a sentence for each sample that this group takes."""
    used = len(landmark_rows(table))
    note = f"Landmarks use a seeded, stratified sample of {used:,} of {table.n:,} rows."
    return [note] if used < table.n else []
