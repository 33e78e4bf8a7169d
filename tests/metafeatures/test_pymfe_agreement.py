"""Wherever our definition is pymfe's, so is our value."""

import re
import warnings

import numpy as np
import pytest
from pymfe.info_theory import MFEInfoTheory
from pymfe.mfe import MFE
from sklearn.metrics import pairwise_distances
from sklearn.preprocessing import minmax_scale
from sklearn.tree import DecisionTreeClassifier
from support.measures import dataset, measure, overlapping

from metaselect.metafeatures.table import MeasuredTable

# docs/metafeatures.md says how each of these differs.
CANONICAL = "can_cor|nr_disc|w_lambda|p_trace|lh_trace|roy_root"


def pymfe(X, y, groups, features="all", **fitting):
    with warnings.catch_warnings(action="ignore"):
        names, values = MFE(groups, features, random_state=0).fit(X, y, **fitting).extract()
    return dict(zip(names, values, strict=True))


def assert_agree(ours, theirs):
    ours = {name.lower(): np.nan if value is None else value for name, value in ours.items()}
    found = {name: ours[name] for name in theirs}
    assert found == pytest.approx(theirs, rel=1e-6, abs=1e-12, nan_ok=True)


@pytest.fixture(params=[((70, 45, 32), 5, 0), ((90, 61), 7, 1), ((30, 41, 52, 25), 4, 2)])
def made(request):
    return overlapping(*request.param)


def test_every_value_of_the_default_extraction_is_covered():
    X, y = overlapping()
    ours, theirs = measure(X, y), pymfe(X, y, "default")
    assert len(theirs) == 111
    assert set(theirs) <= set(ours)
    for name in ("best_node", "linear_discr", "naive_bayes", "one_nn"):
        assert ours[f"{name}.mean"] == pytest.approx(theirs[f"{name}.mean"], abs=0.12)


def test_general_and_statistical_measures_agree(made):
    theirs = pymfe(*made, ["general", "statistical"])
    theirs = {name: value for name, value in theirs.items() if not re.match(CANONICAL, name)}
    del theirs["sd_ratio"]  # pymfe's is not the 1994 figure, which test_statlog.py checks.
    assert len(theirs) == 52
    assert_agree(measure(*made, "general,statistical"), theirs)


def test_canonical_measures_agree_on_two_classes():
    X, y = overlapping((90, 61))
    theirs = pymfe(X, y, "statistical", CANONICAL.split("|"))
    assert_agree(measure(X, y, "statistical"), theirs)


def test_information_measures_agree(made, monkeypatch):
    # pymfe adds 1e-8 to every cell of its tables, which moves the sixth decimal.
    for method in (MFEInfoTheory._calc_joint_ent, MFEInfoTheory._calc_conc):
        monkeypatch.setattr(method.__func__, "__defaults__", (1e-300,))
    X, y = made
    X[:, 0] = X[:, 0].round()
    assert_agree(measure(X, y, "information"), pymfe(X, y, "info-theory"))


def test_counts_of_nominal_attributes_agree():
    X, y = overlapping()
    mixed = dataset(X, y).X.assign(a=np.where(X[:, 0] > 5, "u", "v"), b=[*"xyz"] * 49)
    theirs = pymfe(mixed.to_numpy(), y, "general", cat_cols=[5, 6])
    assert_agree(measure(mixed, y, "general"), theirs)


def test_model_measures_agree_when_ties_fall_the_same_way(made):
    table = MeasuredTable(dataset(*made))
    tree = DecisionTreeClassifier(random_state=int(table.random().integers(2**31)))
    names, values = MFE("model-based").extract_from_model(tree.fit(table.cells.T, table.y))
    assert_agree(measure(*made, "model"), dict(zip(names, values, strict=True)))


def test_complexity_measures_agree(made):
    theirs = pymfe(*made, "complexity", ["f1", "f2", "f3", "t2", "t3", "t4", "c1", "c2"])
    assert_agree(measure(*made, "complexity"), theirs)


def test_collective_efficiency_agrees_when_ties_fall_the_same_way(made):
    table = MeasuredTable(dataset(*made))
    theirs = pymfe(table.cells.T, table.y, "complexity", ["f4"])
    assert_agree(measure(*made, "complexity"), theirs)


def test_directional_fisher_ratio_is_the_mahalanobis_distance():
    # pymfe's own F1v fails under NumPy 2.4.
    X, y = overlapping((90, 61))
    within = (90 * np.cov(X[y == 0].T) + 61 * np.cov(X[y == 1].T)) / 151
    gap = X[y == 0].mean(axis=0) - X[y == 1].mean(axis=0)
    expected = 1 / (1 + gap @ np.linalg.solve(within, gap))
    assert measure(X, y, "complexity")["F1v.mean"] == pytest.approx(expected)


def test_neighbourhood_measures_agree(made):
    ours = measure(*made, "neighbourhood")
    theirs = pymfe(*made, "complexity", ["n1", "n3", "lsc", "t1"])
    assert ours["T1"] == pytest.approx(theirs.pop("t1"), abs=0.03)
    assert ours["N3"] == pytest.approx(theirs.pop("n3.mean"))
    assert_agree(ours, {name: theirs[name] for name in ("n1", "lsc")})


def test_n2_is_a_ratio_of_sums(made):
    X, y = made
    distances = pairwise_distances(minmax_scale(X), metric="manhattan") + np.diag(y + np.inf)
    same = y == y[:, None]
    friend, enemy = (np.where(mask, distances, np.inf).min(axis=1) for mask in (same, ~same))
    assert measure(X, y, "neighbourhood")["N2"] == pytest.approx(friend.sum() / enemy.sum())
