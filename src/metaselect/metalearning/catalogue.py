"""The meta-learners that a config can name. Planning reads this table, so it imports none."""

import inspect
import pkgutil
from typing import TYPE_CHECKING

from metaselect.errors import InputError

if TYPE_CHECKING:
    from metaselect.metalearning.settings import MetaLearnerSpec
    from metaselect.metalearning.table import MetaLearner

_OWN = "metaselect.metalearning.learners"

META_LEARNERS: dict[str, str] = {
    "single_best": f"{_OWN}.single_best.SingleBest",
    "average_rank": f"{_OWN}.average_rank.AverageRank",
    "rules": f"{_OWN}.rules.ApplicabilityRules",
    "linear": f"{_OWN}.linear.Linear",
    "tree": f"{_OWN}.tree.Tree",
    "nearest": f"{_OWN}.nearest.Nearest",
    "nearest_cluster": "metaselect.metalearning.clusters.learner.NearestCluster",
    "forest": f"{_OWN}.forest.Forest",
    "pairwise": f"{_OWN}.pairwise.Pairwise",
    "gaussian_process": f"{_OWN}.gaussian_process.GaussianProcess",
}

DEFAULT = "gaussian_process"


def make(spec: "MetaLearnerSpec", seed: int) -> "MetaLearner":
    """An unfitted meta-learner. One that takes a `random_state` is given the seed."""
    place = f"meta_learners ({spec.name})"
    try:
        build = pkgutil.resolve_name(spec.estimator)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(
            f"{place}: cannot import {spec.estimator}: {error}. "
            "Give the path of an installed class, as in package.module.Class."
        ) from error
    try:
        seeded = "random_state" in inspect.signature(build).parameters
        return build(**({"random_state": seed} if seeded else {}) | spec.params)
    except TypeError as error:
        raise InputError(f"{place}: {error}. Check its params.") from error
