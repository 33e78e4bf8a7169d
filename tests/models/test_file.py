import contextlib
import json
import os
import pickle
import stat
import sys
import zipfile
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd
import pytest
import skops.io
from hypothesis import given
from hypothesis import strategies as st
from sklearn.naive_bayes import GaussianNB
from support.models import member, model_of, replace_member, trained

from metaselect.algorithms.catalogue import CATALOGUE
from metaselect.classifiers.trees.c45 import C45
from metaselect.data.load import load_file
from metaselect.errors import DataWarning, InputError
from metaselect.models.file import check_destination, load_model, save_model
from metaselect.models.storage import graph, names

# Written once, by the release that introduced the format. Never write them again.
FORMAT_1 = Path(__file__).parents[1] / "advice" / "models-v1"
# What files hold of each class. Change a line only together with what keeps older files opening.
ATTRIBUTES = json.loads(Path(__file__).with_name("stored-attributes.json").read_text())


@pytest.fixture
def frames(tmp_path):
    """A file of twelve series of unequal lengths, with a numeric and a nominal channel."""
    random, owners = np.random.default_rng(0), np.arange(12).repeat(np.arange(20, 32))
    channels = {
        "x": random.normal(size=len(owners)),
        "door": random.choice(["a", "b"], len(owners)),
    }
    table = pd.DataFrame({"id": owners, **channels, "class": owners % 3})
    table.to_csv(tmp_path / "frames.csv", index=False)
    return tmp_path / "frames.csv"


def estimator_of(model):
    return model.blend.members[0].fits[0].fitted.estimator


def round_trip(value):
    written = graph.Writer(value)
    data = bytearray(b"".join(written.buffers))
    return graph.read(json.loads(json.dumps(written.parts)), data, ())


def assert_attributes_are_as_recorded(path, form=""):
    for part in member(path, "objects.json"):
        assert "foreign" not in part, f"{part['foreign']} has no form as plain arrays"
        if name := part.get("class"):
            recorded = ATTRIBUTES.get(name + form, ATTRIBUTES.get(name))
            assert " ".join(sorted(part["state"])) == recorded, (
                f"{name} is stored differently now. For a renamed attribute, add to RENAMED. For a "
                "new one, give the class a default for older files, then record it."
            )


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(
    "name", [n for n, a in CATALOGUE.items() if "classification" in a.tasks and a.input != "series"]
)
def test_every_algorithm_survives_saving_as_plain_arrays(name, n_classes, table, path):
    training = table[:60] if n_classes == 3 else table[:60].query("`class` != 'top'")
    model = trained(name, training, imputation="knn")
    save_model(model, path)
    assert_attributes_are_as_recorded(path)
    found, expected = load_model(path).predict(table), model.predict(table)
    pd.testing.assert_frame_equal(found, expected, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("file", sorted(FORMAT_1.glob("*.model")), ids=lambda file: file.stem)
def test_models_of_format_1_predict_as_they_did_and_can_be_saved_again(file, path):
    expected = pd.read_csv(FORMAT_1 / "expected.csv", index_col="model").loc[file.stem]
    rows = FORMAT_1 / ("frames.csv" if file.stem == "TClass" else "rows.csv")
    save_model(load_model(file), path)
    assert not any("foreign" in part for part in member(path, "objects.json"))
    for predicted in (load_model(file).predict(rows), load_model(path).predict(rows)):
        assert list(predicted["predicted"]) == list(expected["predicted"])
        assert list(predicted["score_low"]) == pytest.approx(list(expected["score_low"]), abs=1e-5)


@pytest.mark.parametrize("name", ["SeriesRidge", "QUANT"])
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_a_model_of_the_series_themselves_survives_saving(name, task, frames, path):
    dataset = load_file(frames, "class", series="id", task=task)
    model = model_of(CATALOGUE[name], dataset)
    save_model(model, path)
    assert_attributes_are_as_recorded(path, " of numbers" * (task == "regression"))
    found, expected = (each.classify(dataset.X).scores for each in (load_model(path), model))
    np.testing.assert_allclose(found, expected, atol=1e-9)


@pytest.mark.parametrize("kind", ["Rocket", "Hydra", "Shapelets"])
def test_a_transform_of_series_whose_arrays_do_not_fit_is_refused(kind, frames):
    model = model_of(CATALOGUE["SeriesRidge"], load_file(frames, "class", series="id"))
    [transform] = [t for t in estimator_of(model).features_.transforms_ if type(t).__name__ == kind]
    round_trip(transform)
    transform.dilations_[0] = -5
    with pytest.raises(ValueError, match="do not fit together"):
        round_trip(transform)


def test_the_classes_of_a_model_of_series_are_stored_as_recorded():
    from metaselect.temporal.features import TemporalFeatures

    series = np.random.default_rng(0).normal(size=(8, 20)).cumsum(axis=1)
    parts = graph.Writer(TemporalFeatures(n_trials=5).fit(series, [0, 1] * 4)).parts
    stored = {part["class"]: " ".join(sorted(part["state"])) for part in parts if "class" in part}
    assert "Space" in stored
    assert stored.items() <= ATTRIBUTES.items()


def test_every_stable_name_leads_to_its_class_and_none_is_withdrawn():
    # Words after the name tell apart the forms that a class has.
    assert {key.split()[0] for key in ATTRIBUTES} <= set(names.CLASSES)
    for name in names.CLASSES:
        cls = names.class_named(name)
        assert names.stable_name(f"{cls.__module__}.{cls.__qualname__}") == name


def test_a_renamed_class_and_attribute_open_files_of_both_formats(table, path, monkeypatch):
    class Renamed(C45):
        def predict_proba(self, X):
            return self.tree_.route(self._read(X)) @ self.shares_

    save_model(trained("C4.5", table), path)
    files = path, FORMAT_1 / "C4.5.model"
    before = [load_model(file).predict(table) for file in files]
    real = names.class_named
    monkeypatch.setattr(names, "class_named", lambda name: Renamed if name == "C45" else real(name))
    monkeypatch.setitem(names.RENAMED, "C45", {"probabilities_": "shares_"})
    for file, expected in zip(files, before, strict=True):
        pd.testing.assert_frame_equal(load_model(file).predict(table), expected)


plain = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
nested = st.recursive(
    plain | st.frozensets(plain),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(plain, inner),
    max_leaves=10,
)


@given(nested)
def test_plain_data_comes_back_equal(value):
    assert round_trip(names.build("Prior", {"shares": value})).shares == value


def test_arrays_come_back_equal_and_what_is_shared_is_stored_once():
    arrays = [np.arange(6).reshape(2, 3).T, np.zeros((0, 3)), np.array(["é", "ab"]), np.float32(2)]
    arrays += [np.array([["a", None]], object), np.array(["2020-01-02"], "M8[D]")]
    shared = names.build("Prior", {"shares": arrays})
    first, second = round_trip(names.build("Prior", {"shares": [shared, shared]})).shares
    assert first is second
    for found, expected in zip(first.shares, arrays, strict=True):
        np.testing.assert_array_equal(found, expected, strict=True)


def test_the_manifest_comes_first_and_describes_the_model(table, path):
    save_model(trained("Default", table), path)
    assert zipfile.ZipFile(path).namelist()[0] == "manifest.json"
    manifest = member(path, "manifest.json")
    assert manifest["classes"] == ["low", "mid", "top"]
    assert list(manifest["columns"]) == ["a", "b", "c", "colour"]
    assert manifest["versions"]["numpy"] == np.__version__


def test_newer_damaged_and_foreign_files_are_told_apart(table, path, tmp_path):
    model = trained("Default", table)
    for name, content in (
        ("manifest.json", {"metaselect_model": 99}),
        ("objects.json", [{"class": "OfNextYear", "state": {}}]),
    ):
        save_model(model, path)
        replace_member(path, name, content)
        with pytest.raises(InputError, match="newer metaselect"):
            load_model(path)
    for whole in (path.read_bytes(), (FORMAT_1 / "CART.model").read_bytes()):
        path.write_bytes(whole[:200])
        with pytest.raises(InputError, match="is damaged"):
            load_model(path)
    table.to_excel(tmp_path / "book.xlsx")
    for other in (
        b"",
        b"a,b\n",
        skops.io.dumps(GaussianNB()),
        (tmp_path / "book.xlsx").read_bytes(),
    ):
        path.write_bytes(other)
        with pytest.raises(InputError, match="is not a model"):
            load_model(path)


def test_no_flipped_bit_changes_a_prediction(table, path):
    save_model(trained("C4.5", table), path)
    whole, expected = path.read_bytes(), load_model(path).predict(table)
    for position in np.random.default_rng(0).choice(len(whole), 60):
        path.write_bytes(whole[:position] + bytes([whole[position] ^ 4]) + whole[position + 1 :])
        with contextlib.suppress(InputError):
            pd.testing.assert_frame_equal(load_model(path).predict(table), expected)


@pytest.mark.parametrize(
    ("algorithm", "array", "value"),
    [
        ("C4.5", "parent", 1),
        ("C4.5", "parent", 999),
        ("C4.5", "attribute", 4),
        ("C4.5", "n_keys", 0),
        ("C4.5", "branches", 7),
        ("C4.5", "branches", -1),
        ("ExtraTrees", "children", 0),
        ("ExtraTrees", "children", -999),
        ("ExtraTrees", "roots", 10**6),
        ("ExtraTrees", "attribute", 99),
    ],
)
def test_a_tree_with_a_wrong_index_is_refused(algorithm, array, value):
    estimator = estimator_of(load_model(FORMAT_1 / f"{algorithm}.model"))
    round_trip(estimator)
    getattr(getattr(estimator, "tree_", estimator), array)[1:] = value
    with pytest.raises(ValueError, match="do not fit together"):
        round_trip(estimator)


@pytest.mark.parametrize("name", ["Discrim", "NaiveBayes", "ExtraTrees"])
def test_a_model_whose_parts_do_not_fit_is_refused_when_it_is_opened(name, table, path):
    model = trained(name, table)
    model.blend.members[0].fits[0].fitted.estimator = estimator_of(trained(name, table.iloc[:, 1:]))
    save_model(model, path)
    with pytest.raises(InputError, match="damaged"):
        load_model(path)


def test_your_own_estimator_needs_trust(table, path, monkeypatch):
    module = ModuleType("mine")
    module.Mine = type("Mine", (GaussianNB,), {"__module__": "mine"})
    monkeypatch.setitem(sys.modules, "mine", module)
    model = trained("mine.Mine", table)
    with pytest.warns(DataWarning, match=r"--trust 'mine\.Mine'"):
        save_model(model, path)
    with pytest.raises(InputError, match=r"--trust 'mine\.Mine'"):
        load_model(path)
    found = load_model(path, ["mine.Mine"]).predict(table)
    pd.testing.assert_frame_equal(found, model.predict(table))


def test_a_foreign_estimator_around_ours_opens_in_both_formats(table, path):
    inner = {"estimator": "metaselect.classifiers.trees.c45.C45"}
    params = {"estimator": inner, "n_estimators": 2}
    model = trained("sklearn.ensemble.BaggingClassifier", table, params=params)
    save_model(model, path)
    pd.testing.assert_frame_equal(load_model(path).predict(table), model.predict(table))

    # The same estimator in place of the one in a stored file, as format 1 wrote it.
    skops.io.dump(estimator_of(model), path)
    estimator, schema = member(path, "schema.json"), member(FORMAT_1 / "kNN.model", "schema.json")
    fields = schema["content"]["model"]["content"]["content"]
    fields["fitted"]["content"]["content"]["estimator"] = estimator
    with zipfile.ZipFile(FORMAT_1 / "kNN.model") as old, zipfile.ZipFile(path, "a") as new:
        for name in set(old.namelist()) - set(new.namelist()):
            new.writestr(name, old.read(name))
    replace_member(path, "schema.json", schema)
    encoded = np.random.default_rng(0).normal(size=(5, 6))
    found = estimator_of(load_model(path)).predict_proba(encoded)
    np.testing.assert_array_equal(found, estimator_of(model).predict_proba(encoded))


class MakesAFolder:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_loading_runs_no_code_from_the_file(path, tmp_path):
    path.write_bytes(pickle.dumps(MakesAFolder(tmp_path / "mark")))
    with pytest.raises(InputError, match="is not a model"):
        load_model(path)
    assert not (tmp_path / "mark").exists()
    for payload in (os.mkdir, save_model):
        skops.io.dump({"metaselect_model": 1, "model": payload}, path)
        with pytest.raises(InputError, match="would run code"):
            load_model(path)


def test_a_destination_is_checked_before_the_work(table, path, tmp_path):
    save_model(trained("Default", table), path)
    (tmp_path / "data.csv").write_text("a,b\n")
    check_destination(path)
    check_destination(tmp_path / "new" / "folder" / "model")
    for bad, cause in (
        (tmp_path / "data.csv", "is not a model"),
        (tmp_path, "is a folder"),
        (tmp_path / "data.csv" / "model", "cannot be written"),
        (tmp_path / ("m" * 300), "cannot be written"),
    ):
        with pytest.raises(InputError, match=cause):
            check_destination(bad)
    assert {file.name for file in tmp_path.iterdir()} == {"model", "data.csv"}


def test_overwriting_keeps_a_private_model_private(table, path):
    path.touch(0o600)
    save_model(trained("Default", table), path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
