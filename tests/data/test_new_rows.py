"""New rows mean what they would have meant in training, or are refused with their line."""

import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.tables import generated

from metaselect.data.formats import blocks, frames
from metaselect.data.load import from_memory, load_file
from metaselect.data.new_rows.anomalies import Anomalies
from metaselect.data.new_rows.reading import read_chunks, read_rows
from metaselect.errors import InputError

TRAIN = "a,b,colour,class\n1.5,10,red,yes\n2.5,20,blue,no\n3.5,30,red,no\n0.5,40,blue,yes\n"


@pytest.fixture
def train(write):
    """Gives the schema of a training file."""
    return lambda text=TRAIN, **keys: load_file(write(text, "train.csv"), **keys).schema


def one_column(*cells):
    return "v\tz\tclass\n" + "".join(
        f"{cell}\t{n}\t{'pq'[n % 2]}\n" for n, cell in enumerate(cells)
    )


def cells(rows):
    return rows.X.astype(object).where(rows.X.notna(), None).to_numpy().tolist()


def days(*dates):
    return [(pd.Timestamp(date) - pd.Timestamp(0)) / pd.Timedelta(days=1) for date in dates]


@pytest.mark.parametrize(
    "text",
    [
        "a,b,colour\n1.5,20,red\n",
        "class;COLOUR;b;a\n;Red;20,0;1,5\n",
        "1.5,20,red\n",
        "1.5,20,red,yes\n",
        "1.5,20,red,,,\n",
        "Export of 2024\n\n a , b , colour \n 1.5 , 2e1 , red \n,,\n\nSource: a survey\n",
        "a,b,colour\n1.5,20,red\nSource: a survey,,\n",
    ],
)
def test_one_new_row_is_typed_as_in_training(train, write, text):
    assert cells(read_rows(write(text), train())) == [[1.5, 20, "red"]]


@pytest.mark.parametrize(
    ("levels", "value", "meant"),
    [
        (["03333", "04444"], "3333", "03333"),
        (["03333", "04444"], 3333.0, "03333"),
        (["7", "8"], '="007"', "7"),
        (["7", "07"], "007", None),
        (["1000", "2000"], "1E+03", "1000"),
        (["1000", "2000"], "1,000", "1000"),
        (["1.10", "2.5"], "1,1", "1.10"),
        (["0.1", "0.2"], np.float32(0.1), "0.1"),
        (["0.1", "0.2"], float(np.float32(0.1)), "0.1"),
        (["12345678901234567", "5"], "12345678901234568", None),
        (["yes", "no"], True, "yes"),
        (["t", "f"], "FALSE", "f"),
        ([True, False], 1, "true"),
        (["0", "1"], "WAHR", "1"),
        (["M", "F"], "false", None),
        (["yes", "no", "maybe"], 1, None),
        (["New York", "Bern"], " new\xa0 york\u200b", "New York"),
        (["Zürich", "O'Hare"], "Zu\u0308rich", "Zürich"),
        (["Zürich", "O'Hare"], "O’Hare", "O'Hare"),
        (["Red", "red"], "RED", None),
        (["NA", "EU"], "NA", "NA"),
        (["2024-01-31", "2024-02-29"], "1/31/24", "2024-01-31"),
        (["2024-01-02", "2024-02-01"], "1/2/2024", None),
        (["08:00", "09:30"], "9:30:00 AM", "09:30"),
        (["10-14", "3-5"], "Oct-14", "10-14"),
        (["10-14", "3-5"], "5-Mar", "3-5"),
        (pd.cut([1, 15], [0, 10, 20]), pd.Interval(0.0, 10.0), "(0, 10]"),
    ],
)
def test_a_respelt_value_matches_the_one_it_means_and_no_other(levels, value, meant):
    X = pd.DataFrame({"v": pd.Categorical(levels)})
    rows = read_rows(pd.DataFrame({"v": [value]}), from_memory(X, list("pqp")[: len(X)]).schema)
    assert list(rows.anomalies) == ([] if meant else ["v"])
    assert meant in (None, rows.X["v"].iat[0])


@pytest.mark.parametrize(
    ("trained", "text", "values"),
    [
        (("60.382", "20.422", "48,5"), "v\tz\n80.000\t1\n", [80000]),
        (("60.382", "20.422", "48,5"), "v,z\n80.000,1\n", [80000]),
        (("1,5", "2,5"), "v,z\n1.234,1\n", [1.234]),
        (("1.5", "2.5"), "v;z\n1,234;1\n", [1.234]),
        (("1500.5", "2500.5"), "v\tz\n1,234\t1\n", [1234]),
        (("0", "1"), "v,z\nTRUE,1\nf,1\n", [1, 0]),
        (("1", "2", "<1"), "v,z\n<1,1\n>20,1\n5+,1\n<0.1,1\n", [0.5, 20.5, 5, 0.05]),
        (("31/01/2024", "1/2/2024"), "v,z\n03/04/2024,1\n", days("2024-04-03")),
        (
            ("01/31/2024", "1/2/2024"),
            "v,z\n03/04/24,1\n20240305,1\n",
            days("2024-03-04", "2024-03-05"),
        ),
        (
            ("10/27/79", "8/26/60", "1/1/89"),
            "v,z\n1/2/55,1\n1/2/01,1\n",
            days("1955-01-02", "2001-01-02"),
        ),
        (("1940-01-01", "1965-01-01"), "v,z\n26-Aug-45,1\n", days("1945-08-26")),
        (("0 days 06:00:00", "1 days"), "v,z\n36:00:00,1\nPT12H,1\n6:00,1\n", [1.5, 0.5, 0.25]),
    ],
)
def test_training_decides_what_is_ambiguous(train, write, trained, text, values):
    assert read_rows(write(text), train(one_column(*trained))).X["v"].tolist() == values


@pytest.mark.parametrize(
    ("trained", "text", "message"),
    [
        (("1,5", "2,5"), "v\tz\n1,5\t1\n2.5\t1\n", "line 3: '2.5' .* decimal mark"),
        (("31/01/2024", "1/2/2024"), "v,z\n3/4/2024,1\n12/25/2024,1\n", "line 3: .* day first"),
        (("2024-01-31", "2024-02-01"), "v,z\n3/4/2024,1\n", "line 2: .* day or the month"),
        (("1910-01-31", "2024-02-01"), "v,z\n13/4/15,1\n", "line 2: .* either century"),
        (("2024-01-31", "2024-02-01"), "v,z\n45292,1\n", "line 2: '45292' .* hold dates"),
        (("1.5", "2.5"), "v,z\n2024-01-31,1\n", "line 2: .* hold numbers"),
        (("1 day", "2 days"), "v,z\n3600,1\n", "line 2: .* hold durations"),
        (("1.5", "2.5"), "v,z,v\n1,2,3\n", "several columns called 'v'"),
        (("1.5", "2.5"), "w,z\n1,2\n", "no column 'v'"),
        (("1.5", "2.5"), "7,1.5,2\n", "line 1: the columns have no names"),
        (("1.5", "2.5"), "1,2,3,4\n", "4 columns without names"),
        (("1.5", "2.5"), "name,v,z\nBP,1,2\n\nEsso,4\n", "line 4 has 2 cells"),
    ],
)
def test_what_contradicts_training_is_refused(train, write, trained, text, message):
    with pytest.raises(InputError, match=message):
        read_rows(write(text), train(one_column(*trained)))


def test_unnamed_columns_do_not_shift_when_the_class_is_absent(train, write):
    schema = train("yes,1.5,2,9\nno,2.5,3,8\n" * 2, target="x0", ignore=["x3"])
    for text in ("1.5,2,9", "yes,1.5,2,9", "no,1.5,2", "1.5,2"):
        assert cells(read_rows(write(text), schema)) == [[1.5, 2]]
    with pytest.raises(InputError, match="names its columns"):
        read_rows(pd.DataFrame({"p": [1.5], "q": [2]}), schema)


@pytest.mark.parametrize(
    ("text", "rows", "note"),
    [
        ("name,a,b,colour\nShell,0,0,red\nBP,4,0,blue\nTotal,4,0,blue\n", 3, ""),
        ("name,a,b,colour\nShell,1,2,red\nBP,4,3,blue\nTotal,7,1,\n", 3, ""),
        (
            "name,a,b,colour\nShell,1,2,red\nBP,4,3,blue\nTotal,5,5,\n",
            2,
            "line 4 as a row of totals",
        ),
        ("name,a,b,colour\nShell,1,2,red\nRoyal Dutch Shell,,,\n", 2, ""),
        ("a,b,colour\n1,2,red\n,,\n?,?,?\n1,2,red\n,,\n", 4, "1 empty row"),
        ("a,b,colour\n1,2,red\n# checked\n1,2,red\n", 2, "comments, the first on line 3"),
        (",,blue\n0,0,red\n4,0,blue\n", 3, "does not name its columns"),
        ("a,b,colour\n--,--,------\n1,2,red\n", 1, "further row of the header"),
        (",,\n0,0,red\n", 2, "does not name its columns"),
    ],
)
def test_only_what_cannot_be_a_row_is_skipped_and_that_is_said(train, write, text, rows, note):
    found = read_rows(write(text), train())
    assert len(found.X) == rows and note in " ".join(found.notes)
    assert note or "Skipped" not in " ".join(found.notes)


def test_an_empty_line_in_a_single_column_is_a_row(train, write):
    rows = read_rows(write('v\n1,5\n\n""\n2,5\n'), train("v;class\n1,5;p\n2,5;q\n"))
    assert cells(rows) == [[1.5], [None], [None], [2.5]]


def test_a_second_header_row_is_skipped_again(train, write):
    schema = train(TRAIN.replace("\n", "\ncm,kg,,\n", 1))
    assert cells(read_rows(write("a,b,colour\ncm,kg,\n1,2,red\n"), schema)) == [[1, 2, "red"]]


def test_none_is_the_same_whether_or_not_pandas_has_read_it(write):
    path = write("pool,class\nNone,p\nlarge,q\nsmall,q\n")
    table = pd.read_csv(path)
    for dataset, rows in (
        (load_file(path), table),
        (from_memory(table[["pool"]], table["class"]), path),
    ):
        pd.testing.assert_frame_equal(read_rows(rows, dataset.schema).X, dataset.X)


@settings(deadline=None)
@given(
    cell=st.one_of(
        st.sampled_from([None, pd.NA, pd.NaT, 10**400, np.inf, "2024-02-30", "1:00", " 1", "1,5"]),
        st.text("0123456789-/:.,e <dT", max_size=10),
        st.booleans() | st.integers() | st.floats() | st.dates() | st.timedeltas(),
    ),
    name=st.sampled_from(["size", "zip", "member", "town", "born", "waited"]),
)
def test_any_cell_is_read_alike_alone_and_among_many_or_is_refused(cell, name):
    row = generated(0)[:1].assign(**{name: pd.Series([cell], dtype=object)})
    schema = from_memory(generated(0), np.arange(24) % 2).schema

    def first(table):
        try:
            return cells(read_rows(table, schema))[0]
        except InputError as error:
            return str(error)

    assert first(row) == first(row.loc[[0] * 400])


def test_a_worksheets_day_counts_are_durations_unless_far_too_long(train, tmp_path):
    schema, path = train(one_column("1 day", "2 days")), tmp_path / "new.xlsx"
    pd.DataFrame({"v": [pd.Timedelta(hours=36)], "z": [1]}).to_excel(path)
    assert cells(read_rows(path, schema)) == [[1.5, 1]]
    pd.DataFrame({"v": [3600], "z": [1]}).to_excel(path)
    with pytest.raises(InputError, match="should hold durations"):
        read_rows(path, schema)


def test_each_affected_column_gets_a_note(train, write):
    rows = read_rows(write("a,b,colour\n,20,pink\n900,20,pink\n2,20,\n"), train())
    assert rows.anomalies == {"a": Anomalies(0, 1, 1), "colour": Anomalies(2, 1, 0, "pink")}
    assert [note.split(",")[0] for note in rows.notes] == ["Column 'a'", "Column 'colour'"]


def test_kept_columns_are_as_written_and_classes_are_matched_by_meaning(train, write):
    text = "id,a,b,colour,class\n007,1.50,1,red,TRUE\n1e3,1,1,red,\n,1,1,red,maybe\n"
    rows = read_rows(write(text), train(), keep=["id", "a"], labelled=True)
    assert rows.kept.to_dict("list") == {"id": ["007", "1e3", ""], "a": ["1.50", "1", "1"]}
    assert (rows.y.tolist(), rows.new_classes) == ([1, -1, 2], ("maybe",))


@pytest.mark.parametrize(
    "y",
    [
        [10, 2],
        [True, False],
        [0.5, 1.0],
        ["1", "2"],
        pd.array([1, 2], "Int8"),
        pd.cut([1, 15], [0, 10, 20]),
        pd.to_datetime(["2024-01-01", "2025-01-01"]),
    ],
)
def test_labels_come_back_in_the_type_that_was_trained_on(y):
    dataset = from_memory([[1], [2]], y)
    back = pd.Series(dataset.schema.labels()[dataset.y]).tolist()
    assert [(type(v), v) for v in back] == [(type(v), v) for v in pd.Series(y).tolist()]


@pytest.mark.parametrize("labels", [[2, 10], [False, True], ["007", "010"], [0.5, 1.5]])
def test_a_files_labels_are_of_the_type_that_they_spell(train, labels):
    back = train("a,class\n1,{}\n2,{}\n".format(*labels)).labels().tolist()
    assert [(type(v), v) for v in sorted(back)] == [(type(v), v) for v in labels]


@pytest.mark.parametrize("name", ["new.csv", "quoted.csv", "new.csv.gz", "new.parquet"])
def test_chunks_add_up_to_the_whole(train, tmp_path, monkeypatch, name):
    monkeypatch.setattr(blocks, "BLOCK", 1)
    monkeypatch.setattr(frames, "PART_CELLS", 1)
    table = pd.DataFrame({"a": np.arange(4000) / 8, "b": 20, "colour": ["red", "pink"] * 2000})
    table.loc[2500, "colour"] = "two\nlines" if name == "quoted.csv" else None
    path = tmp_path / name
    table.to_parquet(path) if name.endswith("parquet") else table.to_csv(path, index=False)
    whole, chunks = read_rows(path, train()), list(read_chunks(path, train()))
    assert len(chunks) > 2 and chunks[-1].progress == 1
    assert [row for chunk in chunks for row in cells(chunk)] == cells(whole)
    assert (chunks[-1].notes, chunks[-1].X.index[-1]) == (whole.notes, 3999)


def test_new_frames_give_a_row_per_series_with_its_class(train, write):
    def frames(*labels):
        rows = (f"s{s};{t};{s + t},5;{label}\n" for s, label in enumerate(labels) for t in (1, 0))
        return "series;time;v;class\n" + "".join(rows)

    rows = read_rows(write(frames("B", "c")), train(frames(*"abab")), keep=["class"], labelled=True)
    assert (rows.X.index.tolist(), rows.X["v"]["s1"].tolist()) == (["s0", "s1"], [1.5, 2.5])
    assert (rows.y.tolist(), rows.kept["class"].tolist()) == ([1, 2], ["B", "c"])


@settings(max_examples=6, deadline=None)
@given(seed=st.integers(0, 10**6))
def test_the_same_rows_are_read_the_same_by_every_route(tmp_path_factory, seed):
    table, folder = generated(seed), tmp_path_factory.mktemp("routes")
    dataset = from_memory(table, np.arange(24) % 2)
    table.to_csv(folder / "plain.csv")
    table.to_csv(folder / "bare.tsv", sep="\t", header=False, index=False)
    table.to_csv(folder / "european.csv", sep=";", decimal=",", date_format="%d.%m.%y")
    table.to_parquet(folder / "a.parquet")
    table.astype({"waited": "str", "zip": int}).to_excel(folder / "a.xlsx")
    sources = [
        *folder.iterdir(),
        table,
        table.iloc[:, ::-1].rename(columns=lambda name: name.upper().replace(" ", "_")),
        table.astype({"size": "float32", "zip": float, "member": int, "town": "category"}),
        table.convert_dtypes(dtype_backend="pyarrow"),
        table.to_numpy(),
        table.to_dict("records"),
        pa.table(table),
    ]
    for source in sources:
        rows = read_rows(source, dataset.schema)
        pd.testing.assert_frame_equal(rows.X, dataset.X, check_exact=True)
        assert not rows.anomalies
    for row in range(0, 24, 5):
        alone = read_rows(table[row : row + 1], dataset.schema).X
        pd.testing.assert_frame_equal(alone, dataset.X[row : row + 1], check_exact=True)


def test_polars_tables_are_read_by_name():
    polars = pytest.importorskip("polars")
    table = generated(0)
    theirs = polars.from_pandas(table).with_columns(polars.col("town").cast(polars.Categorical))
    dataset = from_memory(theirs, polars.Series("y", np.arange(24) % 2))
    pd.testing.assert_frame_equal(dataset.X, from_memory(table, np.arange(24) % 2).X)
    turned = theirs.select(theirs.columns[::-1]).lazy()
    pd.testing.assert_frame_equal(read_rows(turned, dataset.schema).X, dataset.X)


def test_two_digit_years_stay_together_and_not_decades_ahead(write):
    now = datetime.date.today().year
    for first, last in ((1940, 1989), (1960, 2005), (now - 5, now + 8), (now - 95, now - 1)):
        years = range(first, last + 1)
        dataset = load_file(write(one_column(*(f"1/31/{year % 100:02}" for year in years))))
        assert dataset.X["v"].tolist() == days(*(f"{year}-01-31" for year in years))
