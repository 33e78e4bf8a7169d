import io
import os

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.models import model_of, trained
from support.tables import generated

from metaselect.algorithms.spec import from_catalogue
from metaselect.cli import chunks
from metaselect.data.load import load_file
from metaselect.errors import DataWarning, InputError
from metaselect.models.file import load_model, save_model
from metaselect.tables import to_csv


def test_a_saved_winner_predicts_by_column_name(command, file, table, tmp_path):
    model, new = tmp_path / "models" / "best", tmp_path / "new.csv"
    assert command("recommend", file, "--save", model)[0] == 0
    predicted = pd.read_csv(io.StringIO(command("predict", model, file)[1]))
    assert list(predicted) == ["predicted", "score_low", "score_mid", "score_top"]
    assert (predicted["predicted"] == table["class"]).mean() > 0.85

    table[["colour", "c", "b", "a"]].assign(extra="x").head(1).to_csv(new, index=False, sep=";")
    one = pd.read_csv(io.StringIO(command("predict", model, new)[1]))
    pd.testing.assert_frame_equal(one, predicted.head(1), check_dtype=False)

    table.rename(columns={"colour": "color"}).to_csv(new, index=False)
    status, _, messages = command("predict", model, new)
    assert status == 1
    assert "'colour'" in messages


def test_saving_never_replaces_a_file_that_is_no_model(command, file):
    before = file.read_bytes()
    assert command("recommend", file, "--save", file)[0] == 1
    assert file.read_bytes() == before


def test_a_model_keeps_its_costs(table, tmp_path):
    costs = {"top": {"low": 50, "mid": 50}}
    save_model(trained("Default", table, costs=costs), tmp_path / "model")
    assert set(load_model(tmp_path / "model").predict(table)["predicted"]) == {"top"}


def test_a_model_remembers_how_its_file_spelt_missing(table, tmp_path):
    table.to_csv(tmp_path / "coded.csv", index=False, na_rep="-999")
    dataset = load_file(tmp_path / "coded.csv", missing=["-999"])
    model = model_of(from_catalogue("Discrim"), dataset)
    pd.testing.assert_frame_equal(model.predict(tmp_path / "coded.csv"), model.predict(table))


def test_a_model_of_time_series_predicts_each_series(tmp_path):
    frames = pd.DataFrame(
        (f"s{n}", t, abs(t - 10 - n % 3) * (-1) ** n, "dip" if n % 2 == 0 else "peak")
        for n in range(20)
        for t in range(24)
    ).set_axis(["series", "time", "level", "shape"], axis=1)
    frames.to_csv(tmp_path / "frames.csv", index=False)
    model = model_of(from_catalogue("TClass"), load_file(tmp_path / "frames.csv"))
    save_model(model, tmp_path / "model")
    frames.drop(columns="shape")[::-1].to_csv(tmp_path / "new.csv", index=False)
    predicted = load_model(tmp_path / "model").predict(tmp_path / "new.csv").set_index("series")
    assert predicted["predicted"].to_dict() == frames.groupby("series")["shape"].first().to_dict()
    assert model.predict(tmp_path / "new.csv", reasons=1)["reason_1"].str.match("level").any()


def test_names_and_values_in_another_case_predict_the_same(table):
    model = trained("LogDisc", table)
    shouted = table.assign(
        colour=table["colour"].mask(table.index % 2 == 0, table["colour"].str.upper())
    )
    pd.testing.assert_frame_equal(
        model.predict(shouted.rename(columns=str.upper)), model.predict(table)
    )


def test_day_counts_in_place_of_dates_are_refused(table):
    dated = table.assign(a=pd.date_range("2024-01-01", periods=len(table), freq="37h"))
    model = trained("LogDisc", dated)
    assert len(model.predict(dated)) == len(table)
    with pytest.raises(InputError, match="'a' should hold dates"):
        model.predict(dated.assign(a=45292))


@pytest.mark.parametrize(
    "labels", [[10, 2, 7], [0.5, 1.5, 2.5], [True, False, True], ["01", "2", "x"]], ids=str
)
def test_predictions_keep_the_index_and_the_type_of_the_labels(labels, table, path):
    table["class"] = np.tile(labels, 40)
    table["b"] = table["class"].factorize()[0]
    save_model(trained("CART", table), path)
    rows = table.set_axis([f"row {i % 50}" for i in range(120)])[::-1]
    predicted = load_model(path).predict(rows.drop(columns="class"))["predicted"]
    pd.testing.assert_series_equal(predicted, rows["class"], check_names=False)


def test_notes_reach_python_and_the_command_line(command, table, path, file):
    save_model(trained("LogDisc", table), path)
    table.loc[:2, "colour"], table.loc[:1, "b"], table.loc[0, "c"] = "mauve", np.nan, 1e6
    table.to_csv(file, index=False)
    with pytest.warns(DataWarning) as caught:
        notes = load_model(path).predict(table).attrs["notes"]
    assert [str(warning.message) for warning in caught] == notes
    assert [note.split(": ")[1][:5] for note in notes] == ["2 mis", "1 far", "3 uns"]
    assert command("predict", path, file)[2].splitlines() == [f"Note: {note}" for note in notes]


@pytest.mark.filterwarnings("ignore:.*does not name its columns")
@settings(max_examples=6)
@given(st.integers(0, 10**6), st.sampled_from(["LogDisc", "NaiveBayes", "ExtraTrees", "Splines"]))
def test_a_model_gives_the_same_scores_by_every_route(tmp_path_factory, seed, name):
    table, folder = generated(seed), tmp_path_factory.mktemp("routes")
    model = trained(name, table.assign(**{"class": np.arange(24) % 2}))
    table.loc[::5, "zip"] = "99999"
    table.to_csv(folder / "plain.csv", index=False)
    table.to_csv(folder / "bare.tsv", sep="\t", header=False, index=False)
    table.to_csv(folder / "european.csv", sep=";", decimal=",", date_format="%d.%m.%Y")
    table.to_parquet(folder / "a.parquet")
    table.astype({"waited": "str", "zip": int}).to_excel(folder / "a.xlsx")
    sources = [*folder.iterdir(), table.iloc[:, ::-1], table.to_numpy()]
    sources += [pa.table(table), pl.from_pandas(table)]
    save_model(model, folder / "model")
    loaded = load_model(folder / "model")
    with pytest.warns(DataWarning, match="'zip'.* unseen"):
        expected = model.predict(table)["score_1"]
        found = [loaded.predict(source)["score_1"] for source in sources]
        found.append([loaded.predict(table[i : i + 1])["score_1"][i] for i in range(24)])
    assert expected.nunique() > 2
    for scores in found:
        np.testing.assert_allclose(scores, expected, atol=1e-9)


def test_kept_columns_are_as_written_but_never_a_formula(command, table, path, file):
    save_model(trained("LogDisc", table), path)
    file.write_text(
        'a,b,c,colour,id,predicted\n1.50,1,1,red,007,old\n1,1,1,red,=A1,\n1,1,1,red,"a, ""b""",NA\n'
    )
    output = command("predict", path, file, "--keep", "id", "--keep", "a", "--keep", "predicted")[1]
    found = pd.read_csv(io.StringIO(output), dtype=str, keep_default_na=False)
    assert found.iloc[:, :3].to_dict("list") == {
        "id": ["007", "'=A1", 'a, "b"'],
        "a": ["1.50", "1", "1"],
        "kept_predicted": ["old", "", "NA"],
    }
    assert "Did you mean 'id'" in command("predict", path, file, "--keep", "idd")[2]


def test_signs_and_numbers_are_written_as_they_are(command, table, path, file):
    signs = table["class"].map({"low": "-", "mid": "=", "top": "+"})
    save_model(trained("LogDisc", table.assign(**{"class": signs})), path)
    inert = ["-1e-3", "+.5", "-1.234,5", "-5%", "-$5", "+/-", "--", "'=A1", "a\r=A1", 'a"\r\n"']
    formulas = ["=1+1", "-1+1", "+A1", "@SUM(A1)", "-1e3+cmd|x!A0", "\t=A1", '=""', "--1"]
    rows = table[: len(inert + formulas)].assign(id=inert + formulas)
    rows.to_parquet(file.with_suffix(".parquet"))
    output = command("predict", path, file.with_suffix(".parquet"), "--keep", "id")[1]
    found = pd.read_csv(io.StringIO(output), dtype=str)
    assert found["id"].tolist() == inert + [f"'{cell}" for cell in formulas]
    assert set(found["predicted"]) == {"-", "=", "+"}


@pytest.mark.parametrize("keep", [["predicted", "kept_predicted"], ["kept_predicted", "predicted"]])
def test_every_kept_column_gets_a_name_of_its_own(keep, table):
    rows = table.assign(predicted="last", kept_predicted="first")
    found = trained("LogDisc", table).predict(rows, keep=keep)
    assert found.loc[0, ["kept_predicted", "kept_kept_predicted"]].tolist() == ["first", "last"]


def test_a_file_of_several_chunks_gives_one_table(command, table, path, file, monkeypatch):
    from metaselect.data.new_rows import reading as new_rows

    save_model(trained("LogDisc", table), path)
    whole = command("predict", path, file, "--reasons", 1)
    [raw] = new_rows.read_parts(file, new_rows.checked_spec(path=file), None, True)
    parts = [raw.keep(np.arange(120) // 50 == part) for part in range(3)]
    monkeypatch.setattr(new_rows, "read_parts", lambda *given: parts)
    chunked = command("predict", path, file, "--reasons", 1)
    pd.testing.assert_frame_equal(*(pd.read_csv(io.StringIO(run[1])) for run in (whole, chunked)))


@pytest.mark.parametrize("count", [0, 1, 2, 5, 6])
def test_a_second_core_takes_every_second_chunk_and_keeps_their_order(count, monkeypatch):
    monkeypatch.setattr(chunks, "cpu_count", lambda: 2)
    done = chunks.map_chunks(lambda chunk: (chunk, os.getpid()), iter(range(count)))
    elsewhere = [(chunk, process != os.getpid()) for chunk, process in done]
    assert elsewhere == [(chunk, chunk % 2 == 1) for chunk in range(count)]


def test_an_error_on_the_second_core_is_raised_as_it_is(monkeypatch):
    monkeypatch.setattr(chunks, "cpu_count", lambda: 2)
    with pytest.raises(ZeroDivisionError):
        list(chunks.map_chunks(lambda chunk: 1 / chunk, iter([2, 0, 1])))


@given(st.lists(st.tuples(st.floats(), st.none() | st.text('ab ,"\n\ré')), max_size=8))
def test_cells_are_written_as_pandas_writes_them(cells):
    table = pd.DataFrame(cells, columns=['a "number"', "a, text"]).astype({'a "number"': float})
    table = table.assign(kind=table["a, text"].astype("category"), whole=range(len(table)))
    expected = table.to_csv(index=False, lineterminator="\r\n")
    assert to_csv(table).replace("\r\n", "\n") == expected.replace("\r\n", "\n")


def test_a_lone_empty_cell_is_not_written_as_a_blank_line():
    assert to_csv(pd.DataFrame({"a": [1.5, None]})) == 'a\n1.5\n""\n'


def test_running_out_of_memory_is_one_line(command, path, file, monkeypatch):
    monkeypatch.setattr("metaselect.models.file.load_model", lambda *given: bytearray(1 << 60))
    status, _, messages = command("predict", path, file)
    assert (status, messages.count("\n")) == (1, 1)
    assert "out of memory" in messages
