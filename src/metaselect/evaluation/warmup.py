"""Loading estimators' code before they are timed, and once for all the workers."""

import functools
import pkgutil
from collections.abc import Iterable

import numpy as np
import pandas as pd

from metaselect.algorithms.algorithm import Algorithm


def warm_up(algorithms: Iterable[Algorithm], task: str = "classification") -> None:
    """Import scikit-learn's estimators and ours, and compile those that need it on toy data.

    Anyone else's code could crash on import, so it is loaded in the workers alone.
    """
    for algorithm in (each.for_task(task) for each in algorithms):
        if algorithm.needs_compiling:
            _compile(algorithm.estimator, algorithm.input)
        elif algorithm.estimator.startswith(("sklearn.", "metaselect.")):
            pkgutil.resolve_name(algorithm.estimator)


@functools.cache
def _compile(path: str, representation: str) -> None:
    y = np.arange(24) % 3
    numbers = np.random.default_rng(0).normal(y[:, None], size=(len(y), 2))
    table = pd.DataFrame({"a": numbers[:, 0], "b": pd.Categorical(np.array(list("uvw"))[y])})
    X = {"encoded": numbers, "series": numbers[:, None].repeat(8, 2)}.get(representation, table)
    Algorithm(path, path).build(seed=0).fit(X, y).predict(X)
