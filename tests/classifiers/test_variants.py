"""The variants of a configuration, to which a race with a long budget goes on."""

import numpy as np
import pytest

from metaselect.algorithms.catalogue import CATALOGUE, MODERN, REGRESSION
from metaselect.algorithms.search_space import relative_cost, variants


@pytest.mark.parametrize(("task", "own"), [("classification", MODERN), ("regression", REGRESSION)])
def test_a_variant_of_each_modern_algorithm_can_be_fitted(task, own):
    X = np.random.default_rng(0).normal(size=(60, 3))
    y = X[:, 0] if task == "regression" else X[:, 0] > 0
    for number, algorithm in enumerate(a.for_task(task) for a in own.values() if a.is_modern):
        found = variants(algorithm, task, 30)
        assert found[number % len(found)].build(0).fit(X, y).score(X, y) > 0.5, algorithm.name


def test_variants_differ_from_each_other_and_from_their_origin_and_are_always_the_same():
    origin = MODERN["Splines"]
    found = variants(origin, "classification", 60)
    assert len({repr(each.params) for each in [origin, *found]}) == len(found) + 1 > 10
    assert found == variants(origin, "classification", 60)
    assert found[0].name == "Splines#1"


@pytest.mark.parametrize("name", ["C4.5", "Text-Linear", "SeriesRidge"])
def test_an_algorithm_outside_the_search_space_has_no_variants(name):
    assert variants(CATALOGUE[name], "classification", 10) == []


def test_smaller_steps_are_expected_to_take_longer():
    origin = MODERN["Boost-Quick"]
    slower = origin.with_params({"learning_rate": 0.02})
    assert relative_cost(slower, origin) > 3 * relative_cost(origin, origin)
