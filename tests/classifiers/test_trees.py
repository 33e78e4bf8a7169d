import itertools
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

from metaselect.classifiers import AC2, C45, CART, CASTLE, BayesTree, Cal5, IndCART, NewId
from metaselect.classifiers.trees.growth import (
    BINARY,
    ENTROPY,
    GINI,
    MAX_DEPTH,
    PER_VALUE,
    Growth,
)
from metaselect.classifiers.trees.pruning import prune
from metaselect.classifiers.trees.training import TrainingSet

seeds = st.integers(0, 2**32 - 1)


def children(tree, node):
    return np.flatnonzero(tree.parent == node)


def gini(counts):
    return sum(row.sum() - (row**2).sum() / row.sum() for row in counts)


def over_prunings(tree, node=0):
    """The leaves of every subtree."""
    yield [node]
    if tree.attribute[node] >= 0:
        for parts in itertools.product(*(over_prunings(tree, c) for c in children(tree, node))):
            yield [leaf for part in parts for leaf in part]


def test_c45_finds_quinlans_weather_tree():
    X = pd.DataFrame(
        {
            "outlook": ["sunny"] * 5 + ["overcast"] * 4 + ["rain"] * 5,
            "humidity": [70, 90, 85, 95, 70, 90, 78, 65, 75, 80, 70, 80, 80, 96],
            "windy": ["yes" if day == "y" else "no" for day in "yynnnynynyynnn"],
        }
    )
    y = ["play" if day == "p" else "stay" for day in "pssspppppssppp"]
    assert C45().fit(X, y).to_text().splitlines() == [
        "outlook = overcast: play (4 of 4)",
        "outlook = rain",
        "|   windy = no: play (3 of 3)",
        "|   windy = yes: stay (2 of 2)",
        "outlook = sunny",
        "|   humidity <= 77.5: play (2 of 2)",
        "|   humidity > 77.5: stay (3 of 3)",
    ]


@pytest.mark.parametrize(("criterion", "name"), [(GINI, "gini"), (ENTROPY, "entropy")])
@given(seed=seeds)
def test_the_first_cut_is_scikit_learns(criterion, name, seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 30, (300, 4)).astype(float)
    y = (X[:, 1] + X[:, 2] + rng.integers(0, 30, 300)).astype(int) // 30
    ours = TrainingSet(X, y, [None] * 4).grow(Growth(criterion, BINARY))
    theirs = DecisionTreeClassifier(criterion=name, max_depth=1).fit(X, y).tree_
    assert (ours.attribute[0], ours.keys[0]) == (theirs.feature[0], theirs.threshold[0])


@given(seed=seeds)
def test_two_classes_get_the_best_of_all_subsets(seed):
    rng = np.random.default_rng(seed)
    codes = rng.integers(0, 6, 200)
    y = (rng.random(200) < rng.random(6)[codes]).astype(int)
    tree = TrainingSet(codes[:, None].astype(float), y, [list("abcdef")]).grow(Growth(GINI, BINARY))
    sides = [(subset >> codes) & 1 for subset in range(1, 32)]
    best = min(gini(np.bincount(2 * side + y, minlength=4).reshape(2, 2)) for side in sides)
    assert gini(tree.counts[children(tree, 0)]) == pytest.approx(best)


@given(seed=seeds, fractions=st.booleans(), branching=st.sampled_from([BINARY, PER_VALUE]))
def test_missing_values_lose_no_weight(seed, fractions, branching):
    rng = np.random.default_rng(seed)
    X = np.where(rng.random((80, 3)) < 0.3, np.nan, rng.integers(0, 4, (80, 3)))
    training = TrainingSet(X, rng.integers(0, 3, 80), [None, list("abcd"), None])
    tree = training.grow(Growth(ENTROPY, branching, fractions))
    for node in np.flatnonzero(tree.attribute >= 0):
        np.testing.assert_allclose(tree.counts[children(tree, node)].sum(axis=0), tree.counts[node])
    np.testing.assert_allclose(tree.route(X).sum(axis=1), 1)


@given(seed=seeds)
def test_training_rows_are_routed_as_they_were_counted(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(0, 5, (100, 3)).astype(float), rng.integers(0, 3, 100)
    tree = TrainingSet(X, y, [None, list("abcde"), None]).grow(Growth(GINI, BINARY))
    tree = prune(tree, tree.counts.sum(axis=1) * rng.uniform(1, 2, len(tree.parent)))
    np.testing.assert_array_equal(tree.count(X, y), tree.counts)


@given(seed=seeds)
def test_pruning_finds_the_cheapest_subtree(seed):
    rng = np.random.default_rng(seed)
    tree = TrainingSet(rng.random((16, 2)), np.arange(16) % 2, [None] * 2).grow(
        Growth(GINI, BINARY)
    )
    cost = tree.counts.sum(axis=1) * rng.uniform(1, 2, len(tree.parent))
    best = min(over_prunings(tree), key=lambda leaves: cost[leaves].sum())
    pruned = prune(tree, cost)
    np.testing.assert_array_equal(pruned.counts[pruned.attribute < 0], tree.counts[best])


def test_bayes_tree_averages_over_every_pruning():
    X, y = np.arange(12.0)[:, None], np.array([0, 0, 0, 1, 0, 0, 1, 1, 0, 1, 1, 1])
    model = BayesTree(concentration=2).fit(X, y)
    tree, total = model.tree_, np.zeros((12, 2))
    passes = np.array([tree.count(X[[i]], y[[i]]).sum(axis=1) for i in range(12)])
    means = (tree.counts + 1) / (tree.counts.sum(axis=1, keepdims=True) + 2)
    for leaves in over_prunings(tree):
        choices = len(leaves) - 1 + (tree.attribute[leaves] >= 0).sum()
        counts = tree.counts[leaves].astype(int)
        likelihood = math.prod(1 / ((a + b + 1) * math.comb(a + b, a)) for a, b in counts)
        total += 0.5**choices * likelihood * passes[:, leaves] @ means[leaves]
    assert tree.n_leaves > 2
    np.testing.assert_allclose(model.predict_proba(X), total / total.sum(axis=1, keepdims=True))


def test_a_missing_value_follows_the_larger_branch_in_cart_and_both_in_indcart():
    X, y = np.repeat([[0.0], [1.0]], [75, 25], axis=0), np.repeat([0, 1], [75, 25])
    cart, indcart = (
        each().fit(X, y).predict_proba([[0], [1], [np.nan]]) for each in (CART, IndCART)
    )
    np.testing.assert_allclose(cart[2], cart[0])
    np.testing.assert_allclose(indcart[2], 0.75 * indcart[0] + 0.25 * indcart[1])


@pytest.mark.parametrize("learner", [C45, NewId, AC2, CART, IndCART])
def test_pruning_removes_branches_that_fit_noise(learner):
    rng = np.random.default_rng(0)
    X = rng.random((1000, 3))
    y = ((X[:, 0] > 0.5) ^ (rng.random(1000) < 0.1)).astype(int)
    unpruned = TrainingSet(X, y, [None] * 3).grow(Growth(ENTROPY, BINARY))
    assert 2 <= learner().fit(X, y).tree_.n_leaves < 0.8 * unpruned.n_leaves


def test_cal5_cuts_one_attribute_into_several_intervals():
    X, y = np.arange(60.0)[:, None], np.repeat(["a", "b", "a"], 20)
    assert Cal5(threshold=0.7, alpha=0.5).fit(X, y).to_text().splitlines() == [
        "x0 <= 19.5: a (20 of 20)",
        "x0 > 19.5 and x0 <= 39.5: b (20 of 20)",
        "x0 > 39.5: a (20 of 20)",
    ]


def test_depth_is_bounded_where_each_cut_peels_off_one_row():
    X, y = np.arange(3000.0)[:, None], np.arange(3000) % 2
    assert TrainingSet(X, y, [None]).grow(Growth(GINI, BINARY)).n_leaves == MAX_DEPTH + 1


@pytest.mark.parametrize("learner", [AC2, CART, IndCART])
@given(seed=seeds)
def test_cost_complexity_pruning_keeps_the_one_split_that_matters(learner, seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 2, (300, 1))
    assert learner().fit(X, X[:, 0] ^ (rng.random(300) < 0.1)).tree_.n_leaves == 2


def test_cart_cuts_across_the_axes_and_prints_the_combination():
    X = np.random.default_rng(0).normal(size=(1300, 3)) * [1, 100, 1]
    y = X[:, 0] > X[:, 1] / 100
    oblique, plain = (CART(linear_combinations=on).fit(X[:300], y[:300]) for on in (True, False))
    assert oblique.score(X[300:], y[300:]) > 0.95 > plain.score(X[300:], y[300:])
    formula, cut = oblique.to_text().split(":")[0].splitlines()[0].split(" <= ")
    weights = [float(w) for w in formula.replace("- ", "-").replace("+ ", "").split()[::2]]
    assert abs(np.mean((X @ weights <= float(cut)) == y) - 0.5) > 0.45


@pytest.mark.parametrize("kind", [CART, CASTLE])
def test_an_unseen_value_is_neither_the_commonest_nor_a_missing_one(kind):
    X = pd.DataFrame({"cabin": ["a"] * 50 + [None] * 20 + ["b"] * 30})
    model = kind().fit(X, X["cabin"] == "b")
    unseen, commonest = model.predict_proba(pd.DataFrame({"cabin": ["z", "a"]}))[:, 1]
    assert commonest < 0.05 < 0.25 < unseen < 0.4
