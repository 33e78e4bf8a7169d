"""The modern algorithms use what the others cannot, and learn nothing from the rows they score."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.utils.estimator_checks import check_estimator

from metaselect.classifiers import (
    MLP,
    BoostedTrees,
    KernelRidge,
    PenalisedLogistic,
    RegularisedForest,
)
from metaselect.data.load import from_memory
from metaselect.preprocessing.dates import date_parts
from metaselect.preprocessing.generated import best_ratios, explained
from metaselect.preprocessing.target_encoding import (
    TargetEncoder,
    TargetLookup,
    class_sums,
    keys_of,
    smoothing_of,
)

EVERY = pytest.mark.parametrize("kind", [BoostedTrees, RegularisedForest, PenalisedLogistic, MLP])
ROWS = 1500


def accuracy(model, columns, y):
    """On the last third of the rows, beside a column of noise."""
    noise = np.random.default_rng(1).normal(size=len(y))
    dataset = from_memory(pd.DataFrame(columns).assign(noise=noise), y)
    split = 2 * len(y) // 3
    model.set_params(random_state=0).fit(dataset.X[:split], dataset.y[:split])
    return (model.predict(dataset.X[split:]) == dataset.y[split:]).mean()


@pytest.fixture
def random():
    return np.random.default_rng(0)


@EVERY
def test_the_day_of_the_week_is_found_on_later_dates(kind):
    when = pd.date_range("2024-01-01", periods=ROWS, freq="5h")
    assert accuracy(kind(), {"when": when}, when.day_of_week >= 5) > 0.97


@EVERY
def test_the_time_between_two_dates_is_found(kind, random):
    start = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 2000, ROWS), "D")
    days = random.integers(0, 20, ROWS)
    assert accuracy(kind(), {"a": start, "b": start + pd.to_timedelta(days, "D")}, days > 9) > 0.9


@EVERY
def test_a_code_with_many_values_is_learnt(kind, random):
    code, risky = random.integers(0, 150, ROWS), random.random(150) < 0.5
    assert accuracy(kind(), {"code": [f"M{c}" for c in code]}, risky[code]) > 0.95


@EVERY
def test_being_missing_is_evidence(kind, random):
    y = random.random(ROWS) < 0.5
    assert accuracy(kind(), {"x": np.where(y, np.nan, random.normal(size=ROWS))}, y) > 0.97


@EVERY
def test_free_text_is_read(kind, random):
    y = random.random(ROWS) < 0.5
    filler = [" ".join(f"word{w}" for w in random.integers(0, 300, 8)) for _ in y]
    text = [
        f"{words} {'Refund!' if label else 'thanks'}"
        for words, label in zip(filler, y, strict=True)
    ]
    assert accuracy(kind(), {"message": text}, y) > 0.97


def test_pairs_of_codes_show_what_neither_does_alone(random):
    a, b, risky = *random.integers(0, 10, (2, ROWS)), random.random((10, 10)) < 0.5
    columns = {"a": [f"a{v}" for v in a], "b": [f"b{v}" for v in b]}
    assert accuracy(PenalisedLogistic(), columns, risky[a, b]) < 0.8
    assert accuracy(PenalisedLogistic(features={"pairs": 5}), columns, risky[a, b]) > 0.95


def test_a_product_shows_what_neither_factor_does_alone(random):
    a, b = random.normal(size=(2, ROWS))
    assert accuracy(PenalisedLogistic(), {"a": a, "b": b}, a * b > 0) < 0.7
    assert accuracy(PenalisedLogistic(features={"ratios": 5}), {"a": a, "b": b}, a * b > 0) > 0.9


def test_a_difference_is_found_between_two_of_many_columns_that_each_say_nothing(random):
    X = pd.DataFrame(random.lognormal(size=(ROWS, 60))).add_prefix("x")
    gap = random.normal(size=ROWS)
    X["x50"] = X["x51"] + gap / 1000
    assert accuracy(BoostedTrees(), X, gap > 0) < 0.6
    assert accuracy(BoostedTrees(features={"ratios": 5}), X, gap > 0) > 0.95


def test_a_generated_feature_is_not_chosen_for_what_an_earlier_one_says(random):
    a, b, c, d = numbers = random.normal(size=(4, 3000))
    copies = np.column_stack([*numbers, 2 * a, 3 * b])
    recipes = best_ratios(copies, (1.5 * a * b + c * d)[:, None], 2)
    assert {2, 3} in [set(recipe[:2]) for recipe in recipes.tolist()]


@pytest.mark.parametrize("kind", [BoostedTrees, MLP])
def test_given_its_rounds_a_model_learns_from_the_rows_that_it_would_hold_out(kind, random):
    X, y = random.normal(size=(160, 40)), np.arange(160) % 2
    assert kind(random_state=0).fit(X, y).score(X, y) < 1
    model = kind(rounds=80, random_state=0).fit(X, y)
    assert (model.rounds_, model.score(X, y)) == (80, 1)


@pytest.mark.parametrize("rows", [ROWS, 400])
def test_a_kernel_learns_which_attributes_the_classes_depend_on(rows, random):
    X = pd.DataFrame(random.normal(size=(ROWS, 20))).add_prefix("x")
    y = np.digitize(np.hypot(X["x0"], X["x1"]), [0.9, 1.5])
    settings = {"objective": None, "max_exact_rows": rows}
    assert accuracy(KernelRidge(**settings), X, y) < 0.7
    assert accuracy(KernelRidge(learns_weights=True, **settings), X, y) > 0.85


def test_screening_keeps_the_one_attribute_of_many_that_matters(random):
    X = pd.DataFrame(random.normal(size=(150, 2000))).add_prefix("x")
    assert accuracy(PenalisedLogistic(features={"max_attributes": 5}), X, X["x7"] > 0) > 0.85


@pytest.mark.parametrize("classes", [2, 3])
def test_a_forests_scores_are_the_class_shares_of_its_leaves(classes, random):
    x = random.integers(0, 2, 6000)
    shares = np.array([[0.8, 0.15, 0.05], [0.3, 0.3, 0.4]])[:, :classes]
    shares /= shares.sum(axis=1, keepdims=True)
    y = (random.random(6000)[:, None] > shares[x].cumsum(axis=1)).sum(axis=1)
    forest = RegularisedForest(trees=10, random_state=0).fit(x[:, None], y)
    np.testing.assert_allclose(forest.predict_proba([[0], [1]]), shares, atol=0.03)


@given(st.integers(0, 1000))
def test_a_training_rows_encoding_does_not_show_its_own_class(seed):
    random = np.random.default_rng(seed)
    values, y = random.integers(0, 40, (2000, 2)) * 1.0, random.integers(0, 2, (2000, 1)) * 1.0
    alone, pair = TargetEncoder(), TargetEncoder()
    alone.fit_transform(keys_of(values[:, 1]), y, np.arange(2000) % 8)
    encoded = pair.fit_transform(keys_of(*values.T), y, np.arange(2000) % 8)
    lookup = TargetLookup([alone, pair], [[1], [0, 1]])
    assert abs(np.corrcoef(encoded[:, 0], y[:, 0])[0, 1]) < 0.12
    assert np.corrcoef(lookup.transform(values)[:, 2], y[:, 0])[0, 1] > 0.4
    [found] = lookup.transform(np.array([[-1.0, 0.0]]))
    assert found.tolist() == [*alone.table_[0], 0, 0]


@given(st.integers(0, 1000))
def test_explained_error_is_that_of_leaving_each_row_out(seed):
    random = np.random.default_rng(seed)
    codes, y = np.arange(40) % 7, random.integers(0, 2, (40, 2)) * 1.0
    y -= y.mean(axis=0)
    counts, sums = class_sums(codes, y, 0)
    smoothing = smoothing_of(counts, sums, (y**2).sum() / 40)
    guesses = (sums[codes] - y) / (counts[codes, None] - 1 + smoothing)
    assert explained(codes, y) == pytest.approx((y**2).sum() - ((y - guesses) ** 2).sum())


@given(st.datetimes(pd.Timestamp("1900-01-01"), pd.Timestamp("2200-01-01")))
def test_date_parts_agree_with_the_calendar(moment):
    moment = pd.Timestamp(moment).floor("min")
    parts, weekdays = date_parts(np.array([[moment.timestamp() / 86_400]]))
    expected = [moment.hour + moment.minute / 60, moment.day - 1, moment.month - 1]
    assert list(parts[0]) == pytest.approx(expected, abs=1e-6)
    assert weekdays[0, 0] == moment.day_of_week


@EVERY
def test_scikit_learns_checks_pass(kind):
    reason = "only the ratios of weights matter, and inner splits are drawn by row"
    equivalence = {"check_sample_weight_equivalence_on_dense_data": reason}
    check_estimator(kind(), expected_failed_checks=equivalence)


@pytest.mark.skipif(sys.platform != "linux", reason="only the Linux wheel needs libgomp")
def test_lightgbm_runs_on_the_openmp_that_scikit_learn_carries():
    program = """
from metaselect.classifiers.modern.openmp import load_bundled_openmp
load_bundled_openmp()
from metaselect.classifiers import BoostedTrees
assert BoostedTrees().fit([[0.0], [1.0]] * 20, [0, 1] * 20).predict([[1.0]]) == 1
print(*{line.split(None, 5)[5] for line in open("/proc/self/maps") if "libgomp" in line})
"""
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout
    assert loaded
    assert all(b"scikit_learn.libs" in path for path in loaded.splitlines() if path.strip())


@EVERY
def test_small_differences_between_large_numbers_are_seen(kind, random):
    small = random.integers(0, 40, ROWS)
    assert accuracy(kind(), {"large": 4e9 + small}, small >= 20) > 0.95


def test_trees_see_them_even_if_most_of_the_column_is_zero(random):
    large = np.where(random.random(ROWS) < 0.6, 0, 4e9 + random.integers(0, 40, ROWS))
    assert accuracy(BoostedTrees(), {"large": large}, large >= 4e9 + 20) > 0.95


def test_large_numbers_that_are_codes_are_told_apart(random):
    code, risky = random.integers(0, 100, ROWS), random.random(100) < 0.5
    model = PenalisedLogistic(features={"target_encoding": "all"})
    assert accuracy(model, {"code": 4e9 + code}, risky[code]) > 0.95
