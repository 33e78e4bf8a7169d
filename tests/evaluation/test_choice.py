from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.signal import lfilter

from metaselect.data.dataset import Dataset
from metaselect.evaluation.choice import choose_split
from metaselect.evaluation.protocol import Protocol
from metaselect.evaluation.splits import design


@pytest.fixture(params=[0, 1])
def rng(request):
    return np.random.default_rng(request.param)


def people(rng, n, measured=5):
    table = pd.DataFrame(rng.normal(size=(n, measured))).add_prefix("x")
    table["region"] = rng.choice(list("nesw"), n)
    return table.assign(y=table["x0"] + rng.logistic(size=n) > 0.5)


def visits(rng, table, times=4):
    """Each row several times, shuffled. The index tells the entity."""
    return table.loc[rng.permutation(np.repeat(table.index, times))].copy()


def dataset_of(table, dates=()):
    X = table.drop(columns="y").reset_index(drop=True)
    X = X.astype({c: "category" if X[c].dtype.kind == "O" else float for c in X})
    X.attrs["dates"] = list(dates)
    classes, y = np.unique(table["y"], return_inverse=True)
    return Dataset(X, y, tuple(map(str, classes)))


def kind_of(table, dates=()):
    return choose_split(dataset_of(table, dates))[1][:2]


def leak(table):
    """The share of the tested rows whose entity, which the index tells, is trained on."""
    splits, entity = design(dataset_of(table), Protocol(), 0).splits, table.index.to_numpy()
    return np.concatenate([np.isin(entity[s.test], entity[s.train]) for s in splits]).mean()


@pytest.mark.parametrize("by", [None, "y", "x0", ["y", "x1"]])
@pytest.mark.parametrize("n", [60, 3000])
def test_independent_rows_get_random_folds_however_they_are_sorted(rng, n, by):
    table = people(rng, n).assign(joined=rng.integers(19_000, 19_400, n))
    assert kind_of(table.sort_values(by) if by else table, ["joined"]) == ("random", None)


def test_files_that_are_each_sorted_by_class_are_no_series(rng):
    table = pd.concat(people(rng, 300).sort_values("y") for _ in range(5))
    assert kind_of(table) == ("random", None)


@pytest.mark.parametrize("copied", ["all", "some", "the rare class"])
def test_copies_share_a_fold(rng, copied):
    table = people(rng, 800)
    extra = {"all": table, "some": table[:60], "the rare class": visits(rng, table[table.y][:20])}
    table = visits(rng, pd.concat([table, extra[copied]]).reset_index(), 1).set_index("index")
    assert kind_of(table) == ("copies", None)
    assert leak(table) == 0


def test_rows_that_repeat_by_chance_are_not_copies(rng):
    table = pd.DataFrame(rng.integers(0, 3, (1500, 5))).add_prefix("x")
    assert kind_of(table.assign(y=table.sum(axis=1) % 2)) == ("random", None)


def test_a_listing_of_every_combination_is_no_series():
    table = pd.DataFrame(product(range(4), repeat=5)).add_prefix("x")
    table["y"] = (table.x0 + table.x1) % 2
    assert kind_of(table.assign(x0=table.x0.map(dict(enumerate("cadb"))))) == ("random", None)


@pytest.mark.parametrize("name", [str, float])
@pytest.mark.parametrize("noise", [0.05, 0.5])
def test_a_column_that_names_entities_keeps_them_together(rng, name, noise):
    table = visits(rng, people(rng, 300))
    table.iloc[:, :5] += rng.normal(0, noise, (len(table), 5))
    table["patient"] = table.index.map(name)
    assert kind_of(table) == ("group", "patient")
    assert leak(table) == 0


def test_a_class_that_belongs_to_the_entity_keeps_it_together(rng):
    table = people(rng, 1500).assign(account=rng.integers(0, 200, 1500))
    table["y"] = (rng.random(200) < 0.4)[table.account]
    assert kind_of(table.astype({"account": str})) == ("group", "account")


@pytest.mark.parametrize("name", [str, float])
@pytest.mark.parametrize("measured", [1, 5])
def test_a_repeated_code_that_only_predicts_leaves_the_folds_random(rng, name, measured):
    shop = rng.integers(0, 150, 3000)
    table = people(rng, 3000, measured).assign(shop=[*map(name, shop)])
    table = table.assign(town=[*map(str, shop % 7)], trade=[*map(str, shop % 5)])
    table["y"] = rng.random(3000) < rng.choice([0.05, 0.85], 150)[shop]
    assert kind_of(table) == ("random", None)


@pytest.mark.parametrize("change", ["one column", "every column", "nominal attributes"])
def test_near_copies_share_a_fold_without_an_identifier(rng, change):
    table = people(rng, 500)
    if change == "nominal attributes":
        table = pd.DataFrame(rng.choice(list("abcd"), (500, 10))).add_prefix("a").assign(y=table.y)
    table = visits(rng, table)
    if change == "every column":
        table.iloc[:, :5] += rng.normal(0, 0.03, (len(table), 5))
    else:
        table["balance"] = rng.normal(size=len(table))
    assert kind_of(table)[0] == "group"
    assert leak(table) < 0.02


def test_loose_replicates_that_follow_each_other_share_a_fold(rng):
    table = people(rng, 80, 30).sort_values("y")
    table = table.loc[np.repeat(table.index, 10)]
    table.iloc[:, :30] += rng.normal(0, 0.7, (800, 30))
    assert kind_of(table) == ("group", None)
    assert leak(table) < 0.1


@pytest.mark.parametrize("change", ["shares", "relation"])
def test_drift_with_a_date_tests_later_rows_on_earlier_ones(rng, change):
    table = people(rng, 2000).assign(day=rng.integers(0, 60, 2000))
    phase = table.day / 30 - 1
    signal = table.x0 + phase if change == "shares" else 3 * table.x0 * phase
    dataset = dataset_of(table.assign(y=signal + rng.logistic(size=2000) > 0), ["day"])
    made = design(dataset, Protocol(max_rows=1000, repeats=3, max_folds=4), 0)
    assert made.choice[:2] == ("order", "day")
    day = made.dataset.X["day"].to_numpy()
    assert len(made.splits) == 4
    assert day[made.splits[0].test].max() == 59
    assert all(day[s.train].max() < day[s.test].min() for s in made.splits)


def test_a_date_of_birth_is_a_predictor(rng):
    table = people(rng, 1000).rename(columns={"x0": "birth_date"})
    assert kind_of(table, ["birth_date"]) == ("random", None)


@pytest.mark.parametrize("smooth", [True, False])
def test_classes_that_run_in_row_order_are_tested_in_that_order(rng, smooth):
    walks = lfilter([1], [1, -0.98], rng.normal(size=(6, 2000)))
    table = pd.DataFrame(walks[1:].T).add_prefix("x") if smooth else people(rng, 2000)
    assert kind_of(table.assign(y=walks[0] > 0)) == ("order", None)


def test_the_users_split_overrules_the_data(rng):
    dataset = dataset_of(visits(rng, people(rng, 100)))
    assert choose_split(dataset, "random")[0].groups is None
    sites = replace(dataset, groups=np.arange(400) % 5, group_column="site")
    for mode in ("auto", "random"):
        made = design(sites, Protocol(split=mode), 0)
        assert (made.choice[:2], made.description) == (("group", "site"), "5-fold by group")


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(
    arrays(
        float,
        st.tuples(st.integers(30, 90), st.integers(1, 5)),
        elements=st.one_of(st.integers(0, 40), st.sampled_from([np.nan, 1e300, -1e300])),
    ),
    st.integers(2, 30),
    st.booleans(),
)
def test_any_table_gets_folds(values, run, dated):
    table = pd.DataFrame(values).add_prefix("x").assign(y=np.arange(len(values)) // (run - 1) % 3)
    made = design(dataset_of(table, ["x0"] * dated), Protocol(), 0)
    assert made.splits
    assert all(len(s.train) and len(s.test) and not set(s.train) & set(s.test) for s in made.splits)
