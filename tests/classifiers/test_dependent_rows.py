"""Tuning inside a fit, where rows are copies of each other or come in time order."""

import numpy as np
import pytest

from metaselect import classifiers
from metaselect.evaluation.fitting import fit
from metaselect.numerics.dependence import Dependence
from metaselect.targets.classes.target import Classes

TUNED = ["CART", "IndCART", "AC2", "NewId", "Cal5", "KNN", "ALLOC80", "LSSVM", "DIPOL92", "Cascade"]
TUNED += ["WeightedNaiveBayes"]


def noisy(n, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 4))
    return X, ((X[:, 0] > 0) ^ (rng.random(n) < 0.25)).astype(int)


@pytest.mark.parametrize("name", ["CART", "AC2", "KNN", "ALLOC80", "LSSVM"])
@pytest.mark.parametrize("kind", ["groups", "order"])
def test_copies_that_are_declared_are_not_learnt_by_heart(name, kind):
    copies = np.repeat(np.arange(400), 3)
    X, y = (part[copies] for part in noisy(400, 0))
    new, truth = noisy(2000, 1)

    def error(dependence):
        model = getattr(classifiers, name)(random_state=0)
        return np.mean(
            fit(model, X, y, Classes(("a", "b")), 0, dependence).predict(new).predicted != truth
        )

    assert error(Dependence.of(**{kind: copies})) < error(Dependence()) - 0.02


@pytest.mark.parametrize("name", TUNED)
@pytest.mark.parametrize("groups", [[0, 0, 0, 1, 1, 1], list("abcabc"), [7] * 6, None])
def test_few_groups_and_times_still_fit(name, groups):
    X, y = noisy(6, 0)[0], [0, 0, 0, 1, 1, 2]
    model = getattr(classifiers, name)().fit(X, y, groups=groups, order=[1, 1, 1, 2, 2, 3])
    assert model.predict_proba(X).sum(axis=1) == pytest.approx(1)
    with pytest.raises(ValueError, match="inconsistent numbers"):
        model.fit(X, y, order=[1, 2])
