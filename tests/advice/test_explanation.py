"""Importance and the readable model, on data in which the truth is planted."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from metaselect import recommend
from metaselect.advice.explanation.held_out import HeldOut
from metaselect.advice.explanation.importance import MAX_ATTRIBUTES, permutation_importance
from metaselect.advice.explanation.readable import readable_model
from metaselect.data.dataset import Dataset, Split
from metaselect.targets.classes.gains import gains
from metaselect.targets.classes.target import Classes
from metaselect.targets.losses import LOSSES
from metaselect.targets.outcomes import Outcomes


def measured(X, chances):
    """The importances to a model that knows the true chances, and the rows that it scored."""
    y = (np.random.default_rng(1).random(len(X)) < chances(X)).astype(int)
    scored = []

    def probabilities(table):
        assert table.dtypes.equals(X.dtypes)
        scored.append(len(table))
        return np.column_stack([1 - chances(table), chances(table)])

    fold = HeldOut(Split(np.arange(0), np.arange(len(y))), probabilities)
    found = permutation_importance(Dataset(X, y, Classes(("no", "yes"))), [fold], seed=0)
    return {each.attribute: each.value for each in found}, sum(scored)


def normal(rows, columns):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(rows, columns))).add_prefix("x")


@pytest.mark.parametrize("cut", [0, 2.5], ids=["even classes", "a rare class"])
def test_a_column_that_settles_the_class_is_worth_twice_the_skill_however_rare_the_class(cut):
    values, _ = measured(normal(20_000, 2), lambda X: 1.0 * (X["x1"] > cut))
    assert values == {"x1": pytest.approx(2, abs=0.3), "x0": 0}


def test_an_interaction_is_found_among_5000_columns_by_scoring_few_rows():
    values, rows = measured(normal(300, 5000), lambda X: expit(5 * X["x77"] * X["x4321"]))
    assert set(list(values)[:2]) == {"x77", "x4321"}
    assert len(values) == MAX_ATTRIBUTES
    assert rows < 6000


@pytest.fixture(scope="module")
def planted():
    random, X = np.random.default_rng(2), normal(900, 4)
    X["plan"] = random.choice(["basic", "plus", "max"], len(X))
    X["shop"] = random.choice([f"s{i}" for i in range(40)], len(X))
    y = ((X["x0"] > 0) & (X["plan"] != "max")) ^ (random.random(len(X)) < 0.1)
    return recommend(X, y, verify=True, algorithms=["ExtraTrees"], n_jobs=1)


def test_noise_that_a_forest_has_learnt_by_heart_is_near_zero_under_the_users_names(planted):
    values = {each["attribute"]: each["value"] for each in planted.importance}
    assert list(values)[:2] == ["x0", "plan"]
    assert min(values.pop("x0"), values.pop("plan")) > 0.2
    assert values == pytest.approx(dict.fromkeys(["x1", "x2", "x3", "shop"], 0), abs=0.04)


def test_the_readable_model_states_the_planted_rule_and_is_tested_on_the_blends_rows(planted):
    found = readable_model(planted.verification, seed=0)
    (rule,) = [rule for rule in found.rules if rule.decided == 1]
    assert rule.conditions == {
        "x0": pytest.approx((0, np.inf), abs=0.05),
        "plan": ["basic", "plus"],
    }
    assert sum(rule.covered for rule in found.rules) == pytest.approx(1)
    assert LOSSES["error"].value(found.outcomes) == pytest.approx(0.1, abs=0.03)


def of_a_fixed_model(X, y, chances, **more):
    fold = HeldOut(
        Split(np.arange(0), np.arange(len(y))),
        lambda table: np.column_stack([1 - chances(table), chances(table)]),
    )
    return permutation_importance(Dataset(X, y, Classes(("no", "yes")), **more), [fold], seed=0)


@pytest.mark.parametrize("copies", [1, 10], ids=["rows", "groups of copies"])
def test_intervals_of_noise_cover_zero_though_each_row_is_swapped_many_times(copies):
    covered, named = [], 0
    for seed in range(40):
        random, groups = np.random.default_rng(seed), np.arange(60).repeat(copies)
        X = pd.DataFrame(random.normal(size=(60, 4))[groups]).add_prefix("x")
        y = random.integers(2, size=60)[groups]
        found = of_a_fixed_model(
            X, y, lambda X: expit(X.to_numpy().sum(axis=1)), groups=groups if copies > 1 else None
        )
        covered += [each.low < 0 < each.high for each in found]
        named += any(each.is_clear for each in found)
    assert 0.89 < np.mean(covered) < 0.995
    assert named <= 3


def test_importance_follows_the_rows_that_weigh_most():
    X = normal(2000, 2).assign(side=np.arange(2000.0) % 2)

    def chances(X):
        return 1.0 * (np.where(X["side"], X["x1"], X["x0"]) > 0)

    weights = np.where(X["side"], 9.0, 1.0)
    found = of_a_fixed_model(X, chances(X).astype(int), chances, weights=weights)
    values = {each.attribute: each.value for each in found}
    assert (values["x0"], values["x1"]) == pytest.approx((0.2, 1.8), abs=0.15)


def test_only_the_planted_attributes_are_beyond_chance(planted):
    assert [each["attribute"] for each in planted.importance if each["is_clear"]] == ["x0", "plan"]
    assert all(each["low"] <= each["value"] <= each["high"] for each in planted.importance)


def test_gains_take_equal_scores_in_proportion_and_count_weights():
    chances, truth = np.array([0.9, 0.5, 0.5, 0.1]), np.array([1, 1, 0, 0])
    target, scores = Classes(("no", "yes"), positive=1), np.c_[1 - chances, chances]
    plain = gains(Outcomes(target, truth, scores, truth), [0.25, 0.5])
    assert (list(plain["recall"]), list(plain["lift"])) == ([0.5, 0.75], [2, 1.5])
    weighted = Outcomes(target, truth, scores, truth, weights=np.array([3.0, 1, 1, 7]))
    assert gains(weighted, [0.25]).loc[0, "recall"] == pytest.approx(0.75)
