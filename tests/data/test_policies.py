"""Awkward data, and the one thing that is done about each kind."""

import argparse

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from support.study import blobs

from metaselect.cli.options import add_dataset_arguments, load_dataset
from metaselect.data.dataset import kinds_of, without_text
from metaselect.data.load import from_memory, load_file
from metaselect.errors import InputError


@pytest.fixture
def read(write):
    """Loads the usual table, with some columns added or replaced."""

    def read(keys=None, **columns):
        table = blobs(0).assign(**columns)
        return load_file(write(table.to_csv(index=False)), **{"target": "class"} | (keys or {}))

    return read


def cycle(*values):
    return (list(values) * 60)[:60]


def noted(dataset, text):
    return any(text in note for note in dataset.notes)


def test_the_last_column_is_the_class_and_the_user_is_told(read):
    dataset = read({"target": None, "ignore": ["extra"]}, extra=1)
    assert dataset.target.name == "class" and noted(dataset, "last column, 'class'")
    assert read().notes == ()


def test_rows_without_a_class_are_left_out(read):
    dataset = read(**{"class": cycle("a", "b", "", "?", "a")})
    assert (dataset.target.classes, len(dataset.X)) == (("a", "b"), 36)
    assert noted(dataset, "24 rows without a class")


def test_na_is_a_class_unless_the_others_are_numbers(read):
    assert read(**{"class": cycle("EU", "NA", "None")}).target.classes == ("EU", "NA", "None")
    assert read(**{"class": cycle("0", "1.0", "NA", "1")}).target.classes == ("0", "1")
    assert read({"missing": ["NA"]}, **{"class": cycle("a", "b", "NA")}).target.classes == (
        "a",
        "b",
    )


def test_missing_keeps_na_as_a_nominal_value(read):
    assert read(region=cycle("EU", "NA", "none")).X["region"].isna().sum() == 20
    assert read({"missing": []}, region=cycle("EU", "NA")).X["region"].notna().all()


def test_a_class_with_one_member_is_kept_and_pointed_out(read):
    dataset = read(**{"class": ["rare", *cycle("a", "b")[1:]]})
    assert "rare" in dataset.target.classes and noted(dataset, "single row")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ("same", "single value 'same'"),
        ("", "is empty"),
        ([f"name{n}" for n in range(60)], "like an identifier"),
    ],
)
def test_a_target_that_is_no_class_is_refused(read, values, message):
    with pytest.raises(InputError, match=message):
        read(**{"class": values})


def test_many_whole_numbers_are_classes_only_if_they_are_codes():
    X, codes = np.ones((400, 1)), np.arange(400) % 50
    assert noted(from_memory(X, codes), "target's 50 numbers is taken as a class")
    assert from_memory(X, codes + 18).target.task == "regression"


def test_types_can_insist_that_numbers_are_classes(read):
    dataset = read({"types": {"class": "nominal"}}, **{"class": np.arange(60) % 12 / 2})
    assert len(dataset.target.classes) == 12


def test_an_empty_column_goes_and_a_constant_one_stays(read):
    dataset = read(void=np.nan, same=3)
    assert list(dataset.X)[4:] == ["same"]
    assert noted(dataset, "empty: 'void'") and noted(dataset, "no use: 'same'")


def test_infinities_are_missing(read):
    dataset = read(ratio=cycle(1.5, np.inf, -np.inf, 2.5))
    assert dataset.X["ratio"].isna().sum() == 30 and noted(dataset, "Infinite")


def test_repeated_names_are_numbered_unless_they_name_the_class(write):
    path = write("a,a,a.1,a,class\n1,2,3,4,x\n5,6,7,8,y\n")
    assert list(load_file(path).X) == ["a", "a.2", "a.1", "a.3"]
    with pytest.raises(InputError, match="several columns called 'a'"):
        load_file(path, target="a")


def test_identifiers_are_left_out_unless_typed(read):
    columns = {
        "text": [f"ticket {n}" for n in range(60)],
        "user_id": np.arange(60) * 3 + 500,
        "paid": np.arange(60) ** 2 + 500,
        "town": [f"t{n // 2}" for n in range(60)],
    }
    assert list(read(**columns).X)[4:] == ["paid", "town"]
    assert "text" in read({"types": {"text": "nominal"}}, **columns).X
    assert "a" not in read(a=np.arange(1, 61)).X


def test_free_text_stays_as_text_that_other_algorithms_do_not_see(read):
    dataset = read(remark=[f"came back after {n} days" if n else "" for n in range(60)])
    assert kinds_of(dataset.X)["remark"] == "text" and dataset.X["remark"].isna().sum() == 1
    pd.testing.assert_frame_equal(without_text(dataset.X), read().X)
    assert without_text(dataset.X[["remark"]]).nunique().tolist() == [1]
    assert read({"types": {"word": "text"}}, word=cycle("a", "b")).X["word"].dtype == "str"


def test_dates_are_known_after_taking_rows_and_joining_a_test_file(write):
    train = write("day,n,class\n2024-01-31,1,a\n2024-02-01,2,b\n")
    dataset = load_file(train, test_path=write("day,n,class\n,1,a\n", "test.csv"))
    assert dataset.take(np.array([2])).X.attrs["dates"] == ["day"]


@pytest.mark.parametrize(
    "values",
    [("2024-03-01", "2023-12-31", "2024-01-02"), (10, 2, 9), ("2025Q1", "2024Q1", "2024Q4")],
)
def test_an_order_column_orders_the_rows_and_stays_unless_ignored(read, values):
    dataset = read({"order": "when"}, when=cycle(*values))
    assert dataset.take(np.arange(3)).order.argsort().tolist() == [1, 2, 0]
    assert "when" in dataset.X and dataset.order_column == "when"
    assert "when" not in read({"order": "when", "ignore": ["when"]}, when=cycle(*values)).X


def test_an_order_of_words_is_refused(read):
    with pytest.raises(InputError, match="needs numbers or dates"):
        read({"order": "colour"})


def test_the_positive_class_is_matched_by_meaning(read):
    assert read({"positive": True}, **{"class": cycle("yes", "no")}).target.positive == 1
    assert read({"positive": "0.0"}, **{"class": cycle(0, 1)}).target.positive == 0
    assert read().target.positive is None


def test_labels_groups_and_order_in_memory_are_paired_by_index():
    X = pd.DataFrame({"n": [5, 6, 7, 9]}, index=list("abcd"))
    beside = pd.DataFrame({"y": list("ppqq"), "g": list("uvvv"), "t": [1, 2, 3, 4]}, X.index)[::-1]
    dataset = from_memory(X, beside["y"], groups=beside["g"], order=beside["t"])
    assert (dataset.y.tolist(), dataset.groups.tolist()) == ([0, 0, 1, 1], [0, 1, 1, 1])
    assert (dataset.order.tolist(), list(dataset.X)) == ([1, 2, 3, 4], ["n"])
    with pytest.raises(InputError, match="different indexes"):
        from_memory(X, beside["y"].rename(str.upper))


def test_codes_with_a_letter_make_the_numbers_beside_them_codes(read):
    diagnoses = read(code=cycle(*(f"{250 + n}.1" for n in range(24)), "V57")).X["code"]
    assert diagnoses.dtype == "category"


def test_codes_beside_words_are_nominal(read):
    doors = read(doors=cycle("2", "3", "4", "5more"))
    assert doors.X["doors"].cat.categories.tolist() == ["2", "3", "4", "5more"]
    assert noted(doors, "words stand among the numbers")
    with pytest.raises(InputError, match="'<LOD' in column 'dose'"):
        read(dose=[n / 7 if n % 5 else "<LOD" for n in range(60)])


def test_open_ranges_are_read_in_their_order(read):
    dataset = read(years=cycle("<1", "1", "2", "20", ">20", "65+"))
    assert dataset.X["years"][:6].tolist() == [0.5, 1, 2, 20, 20.5, 65]
    assert (
        noted(dataset, "Open ranges") and read(test=cycle(">7", ">8")).X["test"].dtype == "category"
    )


@pytest.mark.parametrize(
    "durations",
    [
        ("0 days 06:00:00", "1 days 12:00:00"),
        ("6:00:00", "1 day, 12:00:00"),
        ("06:00", "36:00"),
        ("PT6H", "P1DT12H"),
        ("360 min", "1d 12h"),
        ("6 hours", "1.5 days"),
    ],
)
def test_durations_are_days(read, durations):
    assert read(waited=cycle(*durations)).X["waited"][:2].tolist() == [0.25, 1.5]


@pytest.mark.parametrize("names", [("2d", "3d"), ("1:10", "1:20"), ("1 day", "2 weeks", "never")])
def test_what_only_resembles_durations_is_nominal(read, names):
    assert read(v=cycle(*names)).X["v"].dtype == "category"


def test_types_override_a_columns_kind(read):
    dataset = read({"types": {"zip": "nominal"}}, zip=cycle("007", "010"))
    assert dataset.X["zip"].cat.categories.tolist() == ["007", "010"]
    with pytest.raises(InputError, match=r"line 2: '[a-z]+' in column 'colour' is not a number"):
        read({"types": {"colour": "numeric"}})


@pytest.mark.parametrize(
    "leak", [cycle("x", "y", "z"), cycle(5, 1, 3), np.arange(60) % 3 + np.arange(60) / 100]
)
def test_a_column_that_gives_the_class_away_is_pointed_out(read, leak):
    dataset = read(leak=leak)
    assert "leak" in dataset.X and noted(dataset, "Gives the class away: 'leak'.")


def test_far_more_columns_than_rows_are_all_kept():
    X = np.random.default_rng(0).normal(size=(40, 5000))
    dataset = from_memory(X, np.arange(40) % 2)
    assert np.array_equal(dataset.X, X) and dataset.notes == ()


def test_costs_follow_the_sorted_classes_even_where_yaml_made_them_booleans(read):
    dataset = read({"costs": {True: {False: 5}}}, **{"class": cycle("yes", "no")})
    assert dataset.target.costs.tolist() == [[0, 1], [5, 0]]
    with pytest.raises(InputError, match="Did you mean 'low'"):
        read({"costs": {"lo": {"top": 2}}})


def test_a_group_column_is_no_attribute(read):
    dataset = read({"group": "patient"}, patient=np.arange(60) // 20)
    assert "patient" not in dataset.X and np.bincount(dataset.groups).tolist() == [20] * 3
    with pytest.raises(InputError, match="line 3: the group 'patient' is empty"):
        read({"group": "patient"}, patient=cycle("p", "", "q"))


def test_a_test_file_is_matched_by_name_and_typed_as_the_training_file(write):
    train = write("n,doors,class\n1,2,a\n2,more,b\n3,more,\n")
    dataset = load_file(train, test_path=write("class,doors,n\nb,2,7\nc,4,8\n", "test.csv"))
    assert dataset.X.to_numpy().tolist() == [[1, "2"], [2, "more"], [7, "2"], [8, "4"]]
    assert [part.tolist() for part in dataset.splits[0][:2]] == [[0, 1], [2, 3]]
    assert noted(dataset, "only the test file has: 'c'")
    with pytest.raises(InputError, match="spelt the same"):
        load_file(train, test_path=write("n,doors,class\n1,2,a.\n", "test.csv"))


@given(st.lists(st.one_of(st.integers(0, 9), st.text(max_size=3), st.just(1.5)), max_size=5))
def test_labels_in_memory_keep_their_names(labels):
    labels = [*labels, "first", " ?"] * 2
    dataset = from_memory(np.ones((len(labels), 1)), labels)
    kept = [str(label) for label in labels]
    assert [dataset.target.classes[code] for code in dataset.y] == kept
    assert list(dataset.target.classes) == sorted(set(kept))


def test_any_table_in_memory_follows_the_same_policies():
    rows = [[1, "a"], ["?", "b"], [3.5, None], [4, "a"]]
    dataset = from_memory(rows, pd.Series([0.0, 1.0, 1.0, np.nan], index=[9, 8, 7, 6]))
    assert kinds_of(dataset.X) == {"x0": "numeric", "x1": "nominal"}
    assert (dataset.target.classes, len(dataset.X)) == (("0.0", "1.0"), 3)
    assert from_memory(sparse.eye(4, format="csr"), [True, False] * 2).target.classes == (
        "False",
        "True",
    )
    with pytest.raises(InputError, match="a label for each of 4 rows"):
        from_memory(rows, [0, 1])


def test_the_command_line_reaches_every_option(write):
    path = write("a|b|g|class\n1,500|1|p|x\n-9|2|q|y\n")
    flags = "--decimal , --missing=-9 --types b=nominal --group g --cost x y 4 --header"
    add_dataset_arguments(parser := argparse.ArgumentParser())
    dataset = load_dataset(parser.parse_args([str(path), *flags.split()]))
    np.testing.assert_equal(dataset.X["a"].tolist(), [1.5, np.nan])
    assert kinds_of(dataset.X) == {"a": "numeric", "b": "nominal"}
    assert (dataset.target.costs[0, 1], dataset.groups.tolist()) == (4, [0, 1])
