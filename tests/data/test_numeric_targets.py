"""A target that holds numbers is read as an attribute is, from every source."""

import numpy as np
import pandas as pd
import pytest

from metaselect.data.load import from_memory, load_file
from metaselect.data.new_rows.reading import read_rows
from metaselect.errors import InputError

ROWS = 60
RANDOM = np.random.default_rng(0)
X = pd.DataFrame({"size": RANDOM.normal(size=ROWS).round(2), "age": RANDOM.random(ROWS).round(2)})
PRICES = RANDOM.uniform(500, 5000, ROWS).round(2)


@pytest.fixture
def save(tmp_path):
    def save(prices, name="houses.csv", **options):
        X.assign(price=prices).to_csv(tmp_path / name, index=False, **options)
        return tmp_path / name

    return save


def noted(dataset, words):
    return any(words in note for note in dataset.notes)


def german(prices):
    return [f"{price:,.2f} €".translate(str.maketrans(",.", ".,")) for price in prices]


def test_a_continuous_target_is_regression_with_a_note(save):
    dataset = load_file(save(PRICES))
    assert dataset.y.tolist() == PRICES.tolist() and noted(dataset, "the task is regression")
    assert dataset.target.scale == pytest.approx(PRICES.std())
    assert not noted(load_file(save(PRICES), task="regression"), "the task is")


def test_ratings_stay_classes_until_the_task_says_otherwise(save):
    path = save(np.arange(ROWS) % 5 + 1)
    assert len(load_file(path).classes) == 5 and noted(load_file(path), "`task` as regression")
    assert load_file(path, task="regression").y[:3].tolist() == [1.0, 2.0, 3.0]
    assert len(load_file(save(np.arange(ROWS) % 12 / 2), task="classification").classes) == 12


def test_money_and_decimal_commas_give_the_same_numbers(save):
    assert load_file(save([f"${p:,.2f}" for p in PRICES])).y.tolist() == PRICES.tolist()
    assert load_file(save(german(PRICES), sep=";", decimal=",")).y.tolist() == PRICES.tolist()


def test_rows_without_a_finite_target_are_left_out(save):
    cells = ["", "NA", "inf", "-", *PRICES[4:]]
    in_memory = from_memory(X, [None, np.nan, np.inf, -np.inf, *PRICES[4:]])
    for dataset in (load_file(save(cells)), in_memory):
        assert dataset.y.tolist() == PRICES[4:].tolist()
        assert dataset.X["size"].tolist() == X["size"][4:].tolist()
        assert noted(dataset, "Left out 4 rows without a target")
    assert in_memory.target.name == "target"


def test_durations_count_in_days(save):
    dataset = load_file(save([f"{hour}:30:00" for hour in range(ROWS)]))
    assert dataset.y * 24 == pytest.approx(np.arange(ROWS) + 0.5)
    rows = read_rows(save(["12:00:00"] * ROWS, "new.csv"), dataset.schema, labelled=True)
    assert rows.y.tolist() == [0.5] * ROWS


@pytest.mark.parametrize(
    ("values", "keys", "message"),
    [
        (2.5, {"task": "regression"}, "single value 2.5"),
        (2.5, {}, "single value '2.5'"),
        ("", {"task": "regression"}, "is empty"),
        (["low", "high"] * 30, {"task": "regression"}, "holds text, such as 'high'"),
        (pd.date_range("2024", periods=ROWS), {"task": "regression"}, "holds dates"),
        ([*PRICES[:-1], "12o0"], {}, "line 61: '12o0' in column 'price' is not a number"),
        (PRICES, {"positive": "1"}, "`positive` is for classes"),
        (PRICES, {"costs": {"a": {"b": 2}}}, "`costs` is for classes"),
    ],
)
def test_a_target_that_cannot_be_learnt_is_refused(save, values, keys, message):
    with pytest.raises(InputError, match=message):
        load_file(save(values), **keys)


def test_test_rows_are_read_in_the_notation_of_training(save):
    training = save(german(PRICES), sep=";", decimal=",")
    test = save(["", *["9.000"] * (ROWS - 1)], "test.csv", sep=";", decimal=",")
    rows = read_rows(test, load_file(training).schema, labelled=True)
    assert np.isnan(rows.y[0]) and set(rows.y[1:]) == {9000} and noted(rows, "target is empty")
    both = load_file(training, test_path=test)
    assert both.y[both.splits[0].test].tolist() == [9000] * (ROWS - 1)
    assert both.target.high == PRICES.max()
    with pytest.raises(InputError, match="no row has a number"):
        read_rows(save("", "blank.csv"), both.schema, labelled=True)


def test_new_rows_without_a_header_may_have_the_target(save):
    schema = load_file(save(PRICES)).schema
    rows = read_rows(save(PRICES, "new.csv", header=False), schema, labelled=True)
    assert rows.y.tolist() == PRICES.tolist()


def test_a_column_that_gives_a_number_away_is_pointed_out():
    y = RANDOM.lognormal(size=500)
    table = pd.DataFrame({"log": np.log(y).round(1), "hint": y + RANDOM.normal(size=500)})
    assert noted(from_memory(table, y), "Gives the target away: 'log'.")


def test_series_may_have_a_number_each(tmp_path):
    frames = [(s, t, s * t / 7, f"${PRICES[s]}") for s in range(20) for t in range(4)]
    path = tmp_path / "long.csv"
    pd.DataFrame(frames, columns=["series", "time", "x", "price"]).to_csv(path, index=False)
    dataset = load_file(path)
    assert dataset.is_temporal and dataset.y.tolist() == PRICES[:20].tolist()
    assert read_rows(path, dataset.schema, labelled=True).y.tolist() == PRICES[:20].tolist()

    path = tmp_path / "wear.ts"
    path.write_text("@targetLabel true\n@data\n1,2:0.5\n2,3:?\n3,1:2\n")
    dataset = load_file(path)
    assert dataset.y.tolist() == [0.5, 2]
    rows = read_rows(path, dataset.schema, labelled=True)
    np.testing.assert_array_equal(rows.y, [0.5, np.nan, 2])
