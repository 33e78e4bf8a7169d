"""scikit-learn's two forests, grown without the checks that it repeats for every tree.

On a small table those take most of the time. This calls its tree builder, which is private: its
version is pinned, and a test holds the trees equal to its own.
"""

import copy
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.tree._classes import CRITERIA_CLF, DENSE_SPLITTERS
from sklearn.tree._tree import DepthFirstTreeBuilder, Tree

_LARGEST = np.iinfo(np.int32).max
_FOLLOWED = {"n_estimators", "criterion", "max_features", "max_depth", "bootstrap", "random_state"}


def is_plain_forest(estimator: Any, X: Any) -> bool:
    """Whether `grow` follows all the estimator's settings, and can take this input."""
    if type(estimator) not in (RandomForestClassifier, ExtraTreesClassifier):
        return False
    given, defaults = estimator.get_params(), type(estimator)().get_params()
    return (
        all(name in _FOLLOWED or repr(given[name]) == repr(defaults[name]) for name in given)
        and all(type(given[name]) is int for name in ("n_estimators", "random_state"))
        and given["n_estimators"] > 1
        and isinstance(X, np.ndarray)
        and bool(np.isfinite(X).all())
    )


def grow(forest: Any, X: np.ndarray, codes: np.ndarray) -> None:
    """As `forest.fit`, for classes that are numbered from 0."""
    # The first tree is grown in the usual way, which checks everything once.
    count = forest.n_estimators
    forest.set_params(n_estimators=1).fit(X, codes).set_params(n_estimators=count)
    first, n = forest.estimators_[0], len(codes)
    X, targets = np.asfortranarray(X, np.float32), codes[:, None].astype(np.float64)
    n_classes, random = np.array([first.n_classes_]), np.random.RandomState(forest.random_state)
    for seed in random.randint(_LARGEST, size=count)[1:].tolist():
        weights = None
        if forest.bootstrap:
            random.seed(seed)
            weights = np.bincount(random.randint(0, n, n), minlength=n).astype(np.float64)
        random.seed(seed)
        criterion = CRITERIA_CLF[first.criterion](1, n_classes)
        splitter = DENSE_SPLITTERS[first.splitter](
            criterion, first.max_features_, 1, 0, random, None
        )
        tree = copy.copy(first)
        tree.random_state, tree.tree_ = seed, Tree(X.shape[1], n_classes, 1)
        builder = DepthFirstTreeBuilder(splitter, 2, 1, 0, first.max_depth or _LARGEST, 0)
        builder.build(tree.tree_, X, targets, weights, None)
        forest.estimators_.append(tree)
