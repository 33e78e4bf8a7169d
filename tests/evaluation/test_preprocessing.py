import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from metaselect.preprocessing.encoder import MAX_INDICATORS, Encoder
from metaselect.tables import read_csv, write_csv


def test_gaps_take_the_training_median_and_mode():
    train = pd.DataFrame({"n": [1, 2, 9, np.nan], "c": pd.Categorical(list("xyyz"))})
    test = pd.DataFrame({"n": [np.nan, 2], "c": pd.Categorical([None, "y"])})
    encoded = Encoder().fit(train).transform(test)
    assert (encoded == encoded[1]).all()


def test_nearest_neighbour_imputation_follows_the_other_columns():
    train = pd.DataFrame({"a": np.arange(50.0), "b": np.arange(50.0)})
    gap = pd.DataFrame({"a": [45.0], "b": [np.nan]})
    a, b = Encoder("knn").fit(train).transform(gap)[0]
    assert np.isclose(a, b)
    assert np.isclose(Encoder().fit(train).transform(gap)[0, 1], 0)


def test_constant_and_empty_columns_go_and_an_identifier_stays_narrow():
    table = pd.DataFrame({"id": [f"r{i}" for i in range(500)], "same": 1.0, "empty": np.nan})
    assert Encoder().fit(table).transform(table).shape == (500, MAX_INDICATORS)


@given(st.lists(st.floats(allow_infinity=False), min_size=3, max_size=20))
def test_any_numbers_encode_to_finite_ones(values):
    table = pd.DataFrame({"n": values})
    assert np.isfinite(Encoder().fit(table[:-1]).transform(table).astype(np.float32)).all()


@given(st.lists(st.text("=+-@'\", a1NA", min_size=1), min_size=1, max_size=5))
def test_names_survive_a_table_and_never_start_a_formula(tmp_path_factory, names):
    path = tmp_path_factory.mktemp("table") / "table.csv"
    write_csv(pd.DataFrame({"dataset": names, "n": 1}), path)
    assert read_csv(path)["dataset"].tolist() == names
    cells = pd.read_csv(path, dtype=str, keep_default_na=False)["dataset"]
    assert not any(cell[0] in "=@" or cell[:2] in ("+a", "-a") for cell in cells)
