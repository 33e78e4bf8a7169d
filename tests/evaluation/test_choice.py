from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.signal import lfilter
from sklearn.model_selection import StratifiedKFold

from metaselect.data.dataset import Dataset
from metaselect.data.load import load, load_file
from metaselect.data.spec import DatasetSpec
from metaselect.evaluation.choice import choose_split
from metaselect.evaluation.protocol import Protocol
from metaselect.evaluation.splits import design
from metaselect.targets.classes.target import Classes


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
    return Dataset(X, y, Classes(tuple(map(str, classes))))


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


def test_a_file_that_is_sorted_by_class_has_no_alternative(rng):
    choice = choose_split(dataset_of(people(rng, 900).sort_values("y")))[1]
    assert (choice.caveat, choice.alternative) == ("", None)


def related_rows(rng, kind):
    table = people(rng, 150)
    if kind == "drift":
        table = people(rng, 600).assign(day=rng.integers(0, 60, 600))
        return table.assign(y=table.day / 15 - 2 + rng.logistic(size=600) > 0)
    table = visits(rng, table, 1 if kind == "independent" else 4)
    if kind in ("replicates", "entities"):
        table.iloc[:, :5] += rng.normal(0, 0.02, (len(table), 5))
    return table.assign(patient=table.index.map(str)) if kind == "entities" else table


@given(
    st.sampled_from(["independent", "copies", "replicates", "entities", "drift"]),
    st.lists(st.sampled_from(["y", "x0", "x1", "region"]), max_size=2, unique=True),
    st.integers(0, 1000),
)
def test_shuffling_or_sorting_a_table_never_changes_the_split(kind, by, seed):
    rng = np.random.default_rng(seed)
    table = related_rows(rng, kind).reset_index(drop=True)
    moved = table.sample(frac=1, random_state=seed).sort_values(by, kind="stable")
    dates = ["day"] * (kind == "drift")
    (first, choice), (second, again) = (choose_split(dataset_of(t, dates)) for t in (table, moved))
    assert again[:3] == choice[:3]
    for part in ("groups", "order"):
        own, other = getattr(first, part), getattr(second, part)
        assert own is other is None or (own[moved.index] == other).all()


def test_a_name_makes_no_column_a_time(rng):
    table = people(rng, 2000).assign(total_day_minutes=np.arange(2000) * 0.37)
    assert kind_of(table.assign(y=np.sin(table.index / 90) > 0)) == ("random", None)


@pytest.mark.parametrize("kind", ["copies", "entities", "drift"])
def test_a_benchmark_keeps_scikit_learns_folds_and_is_marked(rng, kind):
    dates = ["day"] * (kind == "drift")
    dataset = replace(dataset_of(related_rows(rng, kind), dates), is_benchmark=True)
    made = design(dataset, Protocol(), 3)
    theirs = StratifiedKFold(10, shuffle=True, random_state=3).split(dataset.X, dataset.y)
    assert [list(split.test) for split in made.splits] == [list(test) for _, test in theirs]
    assert made.choice.caveat.startswith("Random folds may flatter, as ")
    assert design(dataset, Protocol(split="detect"), 3).choice.kind != "random"


def test_built_in_datasets_are_benchmarks_and_files_are_not(tmp_path):
    iris = load(DatasetSpec(builtin="iris"))
    iris.X.assign(y=iris.y).to_csv(tmp_path / "iris.csv", index=False)
    assert iris.is_benchmark and not load_file(tmp_path / "iris.csv").is_benchmark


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
@pytest.mark.parametrize(("effect", "kind"), [(4, "group"), (0, "random")])
def test_an_id_that_mostly_settles_the_class_names_an_entity(rng, name, effect, kind):
    customer = rng.integers(0, 100, 1500)
    table = people(rng, 1500).assign(customer_id=[*map(name, customer)])
    table["y"] = effect * rng.normal(size=100)[customer] + table.x0 > 0
    assert kind_of(table)[0] == kind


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


@pytest.mark.parametrize("change", ["shares", "relation"])
def test_drift_with_a_date_tests_later_rows_on_earlier_ones(rng, change):
    table = people(rng, 2000).assign(day=rng.integers(0, 60, 2000))
    phase = table.day / 30 - 1
    signal = table.x0 + phase if change == "shares" else 3 * table.x0 * phase
    dataset = dataset_of(table.assign(y=signal + rng.logistic(size=2000) > 0), ["day"])
    made = design(dataset, Protocol(max_rows=1000, repeats=3, max_folds=4), 0)
    assert made.choice[:2] == ("order", "day")
    assert "`repeats` has no effect" in made.notes[0]
    day = made.dataset.X["day"].to_numpy()
    assert len(made.splits) == 4
    assert day[made.splits[0].test].max() == 59
    assert all(day[s.train].max() < day[s.test].min() for s in made.splits)


@pytest.mark.parametrize("name", ["birth_date", "DOB", "dateBorn", "airborne_at"])
def test_only_a_date_of_birth_is_a_mere_predictor(rng, name):
    table = people(rng, 1000).rename(columns={"x0": name})
    assert kind_of(table, [name])[0] == ("order" if name == "airborne_at" else "random")


@pytest.mark.parametrize("smooth", [True, False])
def test_classes_that_run_in_row_order_make_that_order_the_alternative(rng, smooth):
    walks = lfilter([1], [1, -0.98], rng.normal(size=(6, 2000)))
    table = pd.DataFrame(walks[1:].T).add_prefix("x") if smooth else people(rng, 2000)
    dataset = dataset_of(table.assign(y=walks[0] > 0))
    choice = choose_split(dataset)[1]
    assert (choice.kind, choice.alternative.kind) == ("random", "order")
    assert "runs in the order of the rows" in choice.caveat
    told = design(dataset, Protocol(split="order"), 0)
    assert all(split.train.max() < split.test.min() for split in told.splits)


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
