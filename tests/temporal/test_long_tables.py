import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from metaselect.data.load import load_file
from metaselect.data.series.long_tables import align, from_long
from metaselect.errors import InputError

NAN = np.nan


def nested(times, series=None, labels="a", **channels):
    channels = channels or {"x": np.arange(len(times), dtype=float)}
    table = pd.DataFrame({"id": series or "s", "t": times, "y": labels, **channels})
    return from_long(table, series="id", time="t", target="y", source="f.csv")


@given(st.permutations(range(7)))
def test_the_order_of_rows_does_not_matter(order):
    table = pd.DataFrame(
        {
            "id": ["10"] * 3 + ["9"] * 4,
            "t": [0, 1, 2, 5, 6, 7, 8],
            "x": range(7),
            "y": list("aaabbbb"),
        }
    )
    found = from_long(table.iloc[list(order)], series="id", time="t", target="y")
    assert [list(cell) for cell in found.X["x"]] == [[3, 4, 5, 6], [0, 1, 2]]
    assert list(found.labels) == ["b", "a"]


@pytest.mark.parametrize(
    "times",
    [
        [7, 8, 9, 11],
        [0.1, 0.2, 0.3, 0.5],
        [0, 99, 201, 402],
        ["2024-02-27", "2024-02-28", "2024-02-29", "2024-03-02"],
        ["2024-01-01", "2024-02-01", "2024-03-01", "2024-05-01"],
        [
            "2024-03-31T00:00+01:00",
            "2024-03-31T01:00+01:00",
            "2024-03-31T03:00+02:00",
            "2024-03-31T05:00+02:00",
        ],
        ["9:58", "9:59", "10:00", "10:02:00"],
        pd.to_datetime([0, 1, 2, 4], unit="ms"),
    ],
)
def test_a_gap_in_time_becomes_a_missing_frame(times):
    found = nested(times, x=[1.0, 2, 3, 4], v=pd.Categorical(["lo", None, "hi", "lo"]))
    assert_array_equal(found.X.at[0, "x"], [1, 2, 3, NAN, 4])
    assert list(found.X.at[0, "v"]) == ["lo", "", "hi", "", "lo"]
    assert found.notes == ("Gaps in time became 1 missing frame.",)


def test_uneven_times_lose_no_frame():
    found = nested([0, 1, 1.1, 2.1, 3.1])
    assert list(found.X.at[0, "x"]) == [0, 1, 2, 3, 4]
    assert "unevenly" in found.notes[0]


def test_a_copied_row_counts_once():
    found = nested([0, 1, 1, 2], x=[5, NAN, NAN, 7])
    assert_array_equal(found.X.at[0, "x"], [5, NAN, 7])
    assert "repeat" in found.notes[0]


def test_one_row_may_give_the_class_of_its_series():
    found = nested([0, 1, 0, 1], series=list("ppqq"), labels=[None, "a", None, None])
    assert list(found.labels) == ["a", None]


def test_without_times_rows_are_consecutive_frames():
    table = pd.DataFrame({"id": list("pqpq"), "x": [4.0, 3, 2, 1]})
    assert [list(cell) for cell in from_long(table, series="id").X["x"]] == [[4, 2], [3, 1]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"times": [0, 1, 1]}, "line 4: the same series and time as line 3"),
        ({"times": [0, 1, 2], "labels": list("aab")}, "line 4: the target is 'b'.*'a' at line 2"),
        ({"times": [0, NAN, 2]}, "line 3: 't' is empty"),
        ({"times": [0, 1, 2], "series": ["s", "s", None]}, "line 4: 'id' is empty"),
        ({"times": ["0", "soon", "2"]}, "line 3: cannot read the time 'soon'"),
        ({"times": ["01/02/2024", "02/02/2024"]}, "line 2: cannot read.*year first"),
        ({"times": [0, 1, 2, 1e12]}, "line 5: the time jumps"),
    ],
)
def test_a_malformed_table_names_the_line(arguments, message):
    with pytest.raises(InputError, match=f"f.csv, {message}"):
        nested(**arguments)


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ({"times": [0, 1], "z": [1.0, 2]}, "has the channels"),
        ({"times": [0, 1], "x": ["lo", "hi"]}, "numbers in one file"),
        ({"times": [0, 10]}, "10 times as far apart"),
    ],
)
def test_a_test_file_must_match_the_training_file(test, message):
    with pytest.raises(InputError, match=message):
        align(nested([0, 1, 2]), nested(**test), "test.csv")


def test_a_long_csv_loads_as_a_temporal_dataset(tmp_path):
    rows = [f"{s},2024-03-0{t},{s * t},{'ab'[s % 2]}" for t in (2, 1, 4) for s in range(4)]
    (tmp_path / "long.csv").write_text("\n".join(["unit,day,load,state", *rows]))
    dataset = load_file(tmp_path / "long.csv", series="unit", time="day")
    assert list(dataset.y) == [0, 1, 0, 1]
    assert_array_equal(dataset.X.at[3, "load"], [3, 6, NAN, 12])
