"""Loading estimators' code before they are timed, and once for all the workers."""

import functools
import pkgutil
from collections.abc import Iterable

import numpy as np
import pandas as pd

from metaselect.algorithms.algorithm import Algorithm


def warm_up(algorithms: Iterable[Algorithm]) -> None:
    """Import scikit-learn's estimators, and fit ours on a toy table so that Numba compiles them.

    Anyone else's code could crash on import, so it is loaded in the workers alone.
    """
    for algorithm in algorithms:
        _load(algorithm.estimator, algorithm.input)


@functools.cache
def _load(path: str, kind: str) -> None:
    if path.startswith("sklearn.") or kind == "raw":
        pkgutil.resolve_name(path)
    elif path.startswith("metaselect."):
        y = np.arange(24) % 3
        numbers = np.random.default_rng(0).normal(y[:, None], size=(len(y), 2))
        table = pd.DataFrame({"a": numbers[:, 0], "b": pd.Categorical(np.array(list("uvw"))[y])})
        X = table if kind == "native" else numbers
        Algorithm(path, path).build(seed=0).fit(X, y).predict(X)
