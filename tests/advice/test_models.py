import io

import pandas as pd
import pytest
from support.models import model_of, trained

from metaselect.algorithms.spec import from_catalogue
from metaselect.data.load import load_file
from metaselect.errors import InputError
from metaselect.models.file import load_model, save_model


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
