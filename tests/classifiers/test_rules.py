import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import rel_entr

from metaselect.classifiers import CN2, ITRule
from metaselect.classifiers.rules.rule import cover
from metaselect.classifiers.rules.search import J_MEASURE, LAPLACE, Search
from metaselect.classifiers.rules.space import RuleSpace

seeds = st.integers(0, 2**32 - 1)
LEVELS = [None, list("abcde"), None]


def random_table(seed, k):
    rng = np.random.default_rng(seed)
    X = np.where(rng.random((80, 3)) < 0.2, np.nan, rng.integers(0, 5, (80, 3)))
    return X, rng.integers(0, k, 80)


def laplace(covered, y):
    return (np.bincount(covered).max() + 1) / (len(covered) + 3)


def j_measure(covered, y):
    share, prior = covered.mean(), y.mean()
    return (share > prior) * len(covered) * rel_entr([share, 1 - share], [prior, 1 - prior]).sum()


@pytest.mark.parametrize(
    ("measure", "k", "quality"), [(LAPLACE, 3, laplace), (J_MEASURE, 2, j_measure)]
)
@given(seed=seeds)
def test_the_search_finds_the_best_single_condition(measure, k, quality, seed):
    X, y = random_table(seed, k)
    rows = np.arange(80)
    found = RuleSpace(X, LEVELS).best(rows, y, np.ones(80), Search(measure, k, 5, 1, 1.0, -1.0))
    every = [(j, op, cut + 0.5) for j in (0, 2) for op in ("<=", ">") for cut in range(4)]
    every += [(1, op, code) for op in ("=", "!=") for code in range(5)]
    best = max(quality(y[cover([condition], X, rows)], y) for condition in every)
    assert quality(y[cover(found, X, rows)], y) == pytest.approx(best)


@given(seed=seeds)
def test_cn2_rules_share_out_the_training_rows(seed):
    X, y = random_table(seed, 3)
    model = CN2(min_cover=3).fit(X, y)
    *rules, default = model.rules_
    assert not default.conditions
    assert all(rule.conditions and rule.counts.sum() >= 3 for rule in rules)
    assert (model.predict(X) == y).sum() == sum(rule.counts.max() for rule in model.rules_)


def test_cn2_prints_a_decision_list():
    X = pd.DataFrame({"legs": [2] * 10 + [4] * 14, "sound": ["quack"] * 6 + ["other"] * 18})
    y = ["duck"] * 6 + ["hen"] * 4 + ["cow"] * 14
    assert CN2().fit(X, y).to_text().splitlines() == [
        "if legs > 3 then cow (14 of 14)",
        "else if sound = quack then duck (6 of 6)",
        "else hen (4 of 4)",
    ]


def test_a_stricter_test_leaves_cn2_fewer_rules_on_noise():
    X, y = random_table(0, 2)
    assert len(CN2(significance=1e-6).fit(X, y).rules_) == 1 < len(CN2().fit(X, y).rules_)


@pytest.mark.parametrize("operator", ["<=", ">", "=", "!="])
def test_a_missing_value_meets_no_condition(operator):
    assert len(cover([(0, operator, 1.0)], np.array([[np.nan]]), np.arange(1))) == 0


def test_itrule_keeps_few_short_rules_and_adds_up_their_evidence():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 2, (800, 5)).astype(float)
    model = ITRule(rules_per_class=8, max_conditions=1).fit(X, X.sum(axis=1) > 2)
    assert 2 <= len(model.rules_) <= 16
    assert all(len(rule.conditions) == 1 for rule in model.rules_)
    more_and_more_ones = np.tri(6, 5, -1)
    assert (np.diff(model.predict_proba(more_and_more_ones)[:, 1]) > 0).all()


def test_itrule_prints_its_rules_and_default():
    X, y = np.repeat([[0.0], [1.0]], [12, 8], axis=0), np.repeat(["a", "b"], [12, 8])
    assert ITRule().fit(X, y).to_text().splitlines() == [
        "if x0 <= 0.5 then favour a (12 of 12)",
        "if x0 > 0.5 then favour b (8 of 8)",
        "by default a (12 of 20)",
    ]
