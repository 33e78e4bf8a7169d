"""Times keep their local hour, and Unix times can be dates, in training and in new rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from metaselect.data.load import from_memory, load_file
from metaselect.data.new_rows.reading import read_rows
from metaselect.data.schema import Notation
from metaselect.errors import InputError

WORLD = "2024-03-01T09:00:00+09:00", "2024-02-29T23:30:00-05:00", "2024-03-01T02:00:00Z"
AS_DATE = {"types": {"at": "date"}}


def table(cells):
    return "at;class\n" + "".join(f"{cell};{'pq'[n % 2]}\n" for n, cell in enumerate(cells))


def hours(rows):
    return (rows.X["at"] % 1 * 24).round(6).tolist()


@pytest.mark.parametrize(
    "cells",
    [
        WORLD,
        ("2024-03-01 09:00 +0530", "2024-03-01 23:30:00.000-03", "2024-03-01 02:00"),
        ("1 Mar 2024 9:00 AM GMT+2", "1 Mar 2024 11:30 PM UTC-03:30", "1 Mar 2024 2:00 AM UTC"),
        ("Fri Mar 01 23:30:00 -0800 2024", "Fri Mar 01 02:00:00 +0100 2024"),
    ],
)
def test_times_of_several_offsets_keep_their_own_hours(write, cells):
    dataset, expected = load_file(path := write(table(cells))), [9, 23.5, 2][-len(cells) :]
    assert hours(dataset) == hours(read_rows(path, dataset.schema)) == expected


def test_an_arff_files_times_keep_their_own_hours(write):
    header = '@relation r\n@attribute at date "dd/MM/yyyy HH:mmZ"\n@attribute class {p,q}\n@data\n'
    rows = "'01/03/2024 09:00+0900',p\n?,p\n'01/03/2024 23:30-0500',q\n"
    np.testing.assert_equal(hours(load_file(write(header + rows, "a.arff"))), [9, np.nan, 23.5])


def test_timestamps_of_several_zones_keep_their_own_hours_even_one_at_a_time():
    X = pd.DataFrame({"at": list(map(pd.Timestamp, WORLD))})
    dataset = from_memory(X, list("pqp"))
    alone = [hours(read_rows({"at": time}, dataset.schema))[0] for time in X["at"]]
    assert hours(dataset) == alone == [9, 23.5, 2]


def test_new_times_are_moved_to_the_one_zone_of_training(write):
    times = pd.DatetimeIndex(["2024-01-10 09:00", "2024-07-10 09:00"], tz="Europe/Paris")
    dataset = from_memory(pd.DataFrame({"at": times}), list("pq"))
    in_utc = pd.DataFrame({"at": times.tz_convert("UTC")})
    for rows in in_utc, write(in_utc.to_csv(index=False)), {"at": times.tz_localize(None)}:
        assert hours(read_rows(rows, dataset.schema)) == hours(dataset) == [9, 9]
    schema = load_file(write(table(["2024-01-10 09:00-03:30", "2024-01-11 09:00-03:30"]))).schema
    assert hours(read_rows(in_utc, schema)) == [4.5, 3.5]


def test_rows_are_ordered_by_the_moment_and_not_by_the_clock(write):
    assert load_file(write(table(WORLD)), order="at").order.argsort().tolist() == [0, 2, 1]


def test_a_series_runs_on_evenly_when_the_clocks_go_back(write):
    times = pd.date_range("2024-10-27", periods=5, freq="h", tz="Europe/Paris")
    frames = [f"{name},{time},{n},{name}" for name in "pq" for n, time in enumerate(times)]
    dataset = load_file(path := write("\n".join(["series,time,v,class", *frames])))
    for rows in dataset, read_rows(path, dataset.schema):
        np.testing.assert_allclose(rows.X["v"].iloc[0], range(5))


def test_a_model_that_knows_no_zone_reads_times_in_utc(write):
    schema = load_file(path := write(table(WORLD))).schema
    older = replace(schema, source=replace(schema.source, notations={"at": Notation()}))
    assert hours(read_rows(path, older)) == [0, 4.5, 2]


@pytest.mark.parametrize("per_second", [1, 1000, 10**6, 10**9])
def test_unix_times_can_be_declared_dates(write, per_second):
    seconds = [1_709_283_600, 1_709_335_800]
    dataset = load_file(write(table([each * per_second for each in seconds])), **AS_DATE)
    assert dataset.schema.kinds == {"at": "date"} and hours(dataset) == [9, 23.5]
    for new in seconds, [1000 * each for each in seconds], ["2024-03-01 09:00", "2024-03-01 23:30"]:
        for rows in {"at": new}, write(table(new), "new.csv"):
            np.testing.assert_allclose(read_rows(rows, dataset.schema).X, dataset.X, rtol=1e-12)
    with pytest.raises(InputError, match="should hold dates"):
        read_rows({"at": 45292}, dataset.schema)


def test_a_unix_time_near_1970_has_the_unit_of_its_column(write):
    births = [day * 86_400_000 for day in (-9000, 10, 5000, 12_000)]
    dataset = load_file(write(table(births)), **AS_DATE)
    assert dataset.X["at"].tolist() == [-9000, 10, 5000, 12_000]
    assert read_rows({"at": births[1]}, dataset.schema).X["at"].tolist() == [10]


@pytest.mark.parametrize("cells", [(45292, 45293), (2024013109, 2024020110)])
def test_other_numbers_are_not_taken_for_unix_times(write, cells):
    with pytest.raises(InputError, match=r"is not a date.*`date_format`"):
        load_file(write(table(cells)), **AS_DATE)
