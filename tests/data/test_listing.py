import subprocess
import sys

import numpy as np
import pytest
import yaml
from pydantic import ValidationError
from support.reference import ROOT, reference

from metaselect.data.load import load, load_file
from metaselect.data.sources.builtins import BUILTINS
from metaselect.data.sources.listing import expand, fingerprint
from metaselect.data.spec import DatasetSpec, OpenMLSettings
from metaselect.errors import InputError


def listed(*entries):
    return expand([DatasetSpec(**entry) for entry in entries], OpenMLSettings())


def test_planning_imports_no_numerical_library():
    code = (
        "import sys, metaselect.data.sources.listing; print({'numpy', 'openml'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_names_and_families_have_defaults(write):
    specs = listed({"path": write("", "churn.csv.gz")}, {"builtin": "pima"}, {"openml": "31"})
    assert [(spec.name, spec.family) for spec in specs] == [
        ("churn", "churn"),
        ("pima", "diabetes"),
        ("openml-31", "openml-31"),
    ]


def test_a_sheet_has_the_configs_keys_and_paths_of_its_own(write):
    data = write("", "sets/a.csv")
    sheet = write(
        "\ufeffMy datasets\r\nName,path,builtin,ignore,costs,evaluation,notes\r\n\r\n"
        "007,a.csv,,id; zip,{1: {2: 5}},{folds: 2},checked\r\n# old,b.csv\r\n,,iris\r\n,,zoo\r\n",
        "sets/sheet.csv",
    )
    first, second = listed({"sheet": sheet, "exclude": "zoo", "evaluation": {"repeats": 3}})
    assert (first.name, first.path, first.ignore) == ("007", str(data), ["id", "zip"])
    assert (first.costs, first.evaluation) == ({"1": {"2": 5}}, {"repeats": 3, "folds": 2})
    assert (second.name, second.evaluation) == ("iris", {"repeats": 3})
    assert DatasetSpec(**first.model_dump(mode="json")) == first


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"name": "churn", "path": "absent.csv"}, r"datasets\[1\] \(churn\): absent.csv does not"),
        ({"path": "."}, "is a folder"),
        ({"builtin": "wines"}, "Did you mean 'wine'"),
        ({"name": "Iris", "builtin": "wine"}, r"datasets\[0\] has this name too"),
    ],
)
def test_a_mistake_names_its_entry(entry, message):
    with pytest.raises(InputError, match=message):
        listed({"builtin": "iris"}, entry)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("builtin\ttraget\nzoo\tx\n", "line 2: unknown key 'traget'. Did you mean 'target'"),
        ("builtin\tcosts\nzoo\t{a\n", "line 2: costs is '{a'"),
        ("name\tfile\na\tb\n", "needs a header"),
        ("builtin\n", "lists no dataset"),
        ("sheet\ns.tsv\n", "lists itself"),
    ],
)
def test_a_mistake_in_a_sheet_names_its_line(write, text, message):
    with pytest.raises(InputError, match=message):
        listed({"sheet": write(text, "s.tsv")})


@pytest.mark.parametrize(
    "keys", [{}, {"path": "a", "openml": 1}, {"openml": 1, "version": 2}, {"openml": 0}]
)
def test_an_entry_has_exactly_one_sound_source(keys):
    with pytest.raises(ValidationError):
        DatasetSpec(**keys)


def test_a_fingerprint_follows_content_alone(write):
    def of(train, test):
        return fingerprint(DatasetSpec(path=train, test_path=test), OpenMLSettings())

    a, copy, b = write("1", "a.csv"), write("1", "copy.csv"), write("2", "b.csv")
    assert of(a, b) == of(copy, b) != of(a, a)


def test_the_default_sheet_lists_every_built_in_of_classes_and_each_is_sound():
    specs = listed({"sheet": ROOT / "config" / "datasets.tsv"})
    assert {s.builtin: s.family for s in specs} == {
        name: b.family for name, b in BUILTINS.items() if b.task == "classification"
    }
    datasets = [load(spec) for spec in specs]
    assert len({(*data.X.shape, len(data.target.classes)) for data in datasets}) == len(specs) >= 40
    notes = [note for data in datasets for note in data.notes]
    assert not [note for note in notes if note.startswith(("Left out", "Gives"))]


def test_the_regression_study_lists_every_other_built_in_and_each_is_sound():
    specs = listed(*yaml.safe_load((ROOT / "config" / "regression.yaml").read_text())["datasets"])
    assert {s.builtin for s in specs} == {n for n, b in BUILTINS.items() if b.task == "regression"}
    assert len({spec.family for spec in specs}) >= 20
    for data in map(load, specs):
        assert data.target.task == "regression" and not data.notes


@pytest.mark.parametrize(
    ("builtin", "copy"),
    [
        *((name, name) for name in ("appendicitis", "ecoli", "glass", "saheart", "segment")),
        *((name, name) for name in ("vehicle", "wine", "yeast")),
        ("breast_cancer", "wdbc"),
        ("fertility", "fertility-diagnosis"),
        ("libras", "movement-libras"),
        ("new_thyroid", "thyroid-newthyroid"),
        ("pima", "diabetes"),
        ("wine_quality", "wine-quality-red"),
    ],
)
def test_a_built_in_agrees_with_an_independent_copy(builtin, copy):
    ours, theirs = load(DatasetSpec(builtin=builtin)), load_file(reference(f"corpus/{copy}.arff"))
    assert sorted(np.bincount(ours.y)) == sorted(np.bincount(theirs.y))
    means = [data.X.mean(numeric_only=True).to_numpy() for data in (ours, theirs)]
    np.testing.assert_allclose(*means, rtol=1e-3)
