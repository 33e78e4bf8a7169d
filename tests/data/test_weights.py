import numpy as np
import pandas as pd
import pytest

from metaselect.data.load import from_memory, load_file
from metaselect.data.new_rows.reading import read_rows
from metaselect.errors import InputError

WEIGHTS = [1, 2, 0.5, 4, 1, 3, 1, 2]
ARFF = "@relation r\n@attribute x numeric\n@attribute y {a,b}\n@data\n"


def table(weights=WEIGHTS):
    return pd.DataFrame({"x": [3, 1, 4, 1.5, 9, 2, 6, 5], "y": list("abababab"), "w": weights})


def saved(tmp_path, content, name="train.csv", **options):
    path = tmp_path / name
    if isinstance(content, str):
        path.write_text(content)
    else:
        content.to_csv(path, index=False, **options)
    return path


def long_table(weights):
    rows = [
        (f"s{s}", t, s * t % 5 + 0.5, "ab"[s % 2], weight)
        for s, weight in enumerate(weights)
        for t in range(4)
    ]
    return pd.DataFrame(rows, columns=["series", "time", "x", "y", "w"])


@pytest.mark.parametrize("options", [{}, {"sep": ";", "decimal": ","}])
def test_the_weight_column_is_neither_an_attribute_nor_the_default_target(tmp_path, options):
    path = saved(tmp_path, table(), **options)
    dataset = load_file(path, weight="w")
    assert (list(dataset.X), dataset.target.name, dataset.weight_column) == (["x"], "y", "w")
    assert dataset.weights.tolist() == WEIGHTS
    assert read_rows(path, dataset.schema, labelled=True).weights.tolist() == WEIGHTS


@pytest.mark.parametrize("wrong", [-1, None, "inf", "heavy"])
def test_a_wrong_weight_is_refused_with_its_line(tmp_path, wrong):
    schema = load_file(saved(tmp_path, table()), weight="w").schema
    path = saved(tmp_path, table([1, 2, wrong, 4, 1, 3, 1, 2]), "wrong.csv")
    with pytest.raises(InputError, match=r"line 4: .*weight"):
        load_file(path, weight="w")
    with pytest.raises(InputError, match=r"line 4: .*'w'"):
        read_rows(path, schema, labelled=True)
    assert read_rows(path, schema).weights is None


def test_rows_of_weight_zero_are_left_out_with_their_class(tmp_path):
    rows = table([0, 2, 1, 4, 1, 3, 1, 2]).assign(y=list("cbababab"))
    dataset = load_file(saved(tmp_path, rows), weight="w")
    assert (dataset.classes, len(dataset.y), len(dataset.weights)) == (("a", "b"), 7, 7)
    assert "Left out 1 row of weight 0." in dataset.notes
    with pytest.raises(InputError, match="every weight is zero"):
        load_file(saved(tmp_path, table(0)), weight="w")


def test_a_row_without_a_target_needs_no_weight(tmp_path):
    rows = table([None, *WEIGHTS[1:]]).assign(y=[None, *"bababab"])
    assert load_file(saved(tmp_path, rows), weight="w").weights.tolist() == WEIGHTS[1:]


def test_equal_weights_are_the_same_as_none(tmp_path):
    assert load_file(saved(tmp_path, table(2.5)), weight="w").weights is None


def test_weights_in_memory_are_values_or_the_name_of_a_column():
    rows = table()
    named = from_memory(rows[["x", "w"]], rows["y"], sample_weight="w")
    given = from_memory(rows[["x"]], rows["y"], sample_weight=WEIGHTS)
    assert list(named.X) == list(given.X) == ["x"]
    assert named.weights.tolist() == given.weights.tolist() == WEIGHTS
    assert not read_rows(rows, given.schema, labelled=True).notes
    with pytest.raises(InputError, match=r"row \d: the weight 'sample_weight' is -2"):
        from_memory(rows[["x"]], rows["y"], sample_weight=[1, -2, *WEIGHTS[2:]])


def test_arff_weights_follow_dense_and_sparse_rows(tmp_path):
    rows = "1,a,{2.5}\n2,b\n{0 3, 1 b}, {4} % why\n{0 4},{1e-1}\n5,a,{0}\n"
    path = saved(tmp_path, ARFF + rows, "train.arff")
    dataset = load_file(path)
    assert dataset.weights.tolist() == [2.5, 1, 4, 0.1]
    assert read_rows(path, dataset.schema, labelled=True).weights.tolist() == [2.5, 1, 4, 0.1, 0]


@pytest.mark.parametrize("wrong", ["-1", "?", "", "Infinity", "1.2.3", "heavy"])
def test_a_wrong_arff_weight_is_refused_with_its_line(tmp_path, wrong):
    with pytest.raises(InputError, match="line 6"):
        load_file(saved(tmp_path, ARFF + f"1,a\n2,b,{{{wrong}}}\n3,a\n4,b\n", "train.arff"))


def test_a_test_file_is_weighted_by_the_same_column_or_gets_a_note(tmp_path):
    train, test = saved(tmp_path, table()), saved(tmp_path, table([0, *range(1, 8)]), "test.csv")
    dataset = load_file(train, weight="w", test_path=test)
    assert dataset.weights[dataset.splits[0].test].tolist() == [*range(1, 8)]
    saved(tmp_path, table().drop(columns="w"), "test.csv")
    dataset = load_file(train, weight="w", test_path=test)
    assert np.ptp(dataset.weights[dataset.splits[0].test]) == 0
    assert any("count equally" in note for note in dataset.notes)


def test_a_series_has_one_weight(tmp_path):
    rows = long_table([1, 2, 0, 4, 5, 6])
    path = saved(tmp_path, rows)
    dataset = load_file(path, weight="w")
    assert (list(dataset.X), dataset.weights.tolist()) == (["x"], [1, 2, 4, 5, 6])
    assert read_rows(path, dataset.schema, labelled=True).weights.tolist() == [1, 2, 0, 4, 5, 6]
    rows.loc[1, "w"] = 9
    with pytest.raises(InputError, match=r"line 3: .* one weight"):
        load_file(saved(tmp_path, rows), weight="w")
