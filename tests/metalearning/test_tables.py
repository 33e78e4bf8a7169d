import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st
from support.metatables import planted, with_gaps
from support.openml_server import OpenMLServer
from support.reference import reference

from metaselect.data.spec import OpenMLSettings
from metaselect.errors import InputError
from metaselect.metalearning.imported import read_imported
from metaselect.metalearning.selection.aslib_export import write_scenario
from metaselect.metalearning.settings import ImportedTable
from metaselect.metalearning.table import read_results

RESULTS = {
    "errors.csv": "dataset,algorithm,loss,norm_error,fit_seconds,predict_seconds\n"
    "NA,a,0.1,0,1,0.5\nNA,b,,,,\n007,a,0.3,2,1,1\n007,b,0.2,0,2,1\nlost,a,,,,\nlost,b,,,,\n",
    "metafeatures.csv": "dataset,N,p\n007,10,\nNA,20,inf\n",
    "datasets.csv": "dataset,family\nNA,\n007,bond\nlost,\n",
}


def imported(**source):
    return read_imported(ImportedTable(**source), OpenMLSettings())


@pytest.fixture
def results(tmp_path):
    for name, text in RESULTS.items():
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.fixture
def scenario(tmp_path):
    write_scenario(with_gaps(planted(12), 0.1), 0, tmp_path)
    return tmp_path


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_study_is_read_with_its_failures_missing(results):
    table = read_results(results)
    assert table.families.to_dict() == {"NA": "NA", "007": "bond"}
    np.testing.assert_array_equal(table.losses, [[0.1, np.nan], [0.3, 0.2]])
    np.testing.assert_array_equal(table.seconds, [[1.5, np.nan], [2, 3]])
    np.testing.assert_array_equal(table.features, [[20, np.nan], [10, np.nan]])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [(",loss,", ",los,", "no column 'loss'"), ("007,b", "007,a", "two rows"), ("0.3", "x", "'x'")],
)
def test_a_damaged_study_is_refused_with_the_cause(results, old, new, message):
    edit(results / "errors.csv", old, new)
    with pytest.raises(InputError, match=message):
        read_results(results)


def test_a_folder_that_is_no_study_is_refused(tmp_path):
    with pytest.raises(InputError, match="results folder of a finished study"):
        read_results(tmp_path)


NAMES = st.text("aA1,'\"\\%{}?é=. ", min_size=1, max_size=6).map(str.strip).filter(bool)


@given(st.lists(NAMES, min_size=4, max_size=4, unique=True))
@example(["NA", "007", "7", "2.0"])
def test_an_exported_scenario_reads_back_the_same(names):
    table = with_gaps(planted(4), 0.1)
    parts = ("features", "losses", "norm_errors", "families")
    table = replace(table, **{part: getattr(table, part).set_axis(names) for part in parts})
    with tempfile.TemporaryDirectory() as folder:
        write_scenario(table, 0, Path(folder))
        back = imported(aslib=folder)
    for part in parts[:3]:
        pd.testing.assert_frame_equal(
            getattr(back, part), getattr(table, part), check_like=True, check_names=False
        )


def test_an_export_keeps_families_in_one_fold_and_opens_in_another_reader(tmp_path):
    arff = pytest.importorskip("arff")
    table = with_gaps(planted(36, family_size=3), 0.1)
    write_scenario(table, 0, tmp_path)
    folds = imported(aslib=tmp_path).folds
    assert set(folds.groupby(table.families).nunique()) == {1}
    assert folds.nunique() == 10
    runs = arff.loads((tmp_path / "algorithm_runs.arff").read_text())["data"]
    assert sum(run[-1] == "ok" for run in runs) == table.losses.count().sum()


def test_an_export_has_no_gaps_in_its_runs_and_a_cutoff_that_no_loss_exceeds(tmp_path):
    """ASlibScenario refuses a gap in any measure, and asf penalises a loss above the cut-off."""
    table = with_gaps(planted(12), 0.2).with_results()
    write_scenario(
        replace(table, losses=table.losses * 7, seconds=table.losses * np.nan), 0, tmp_path
    )
    description = yaml.safe_load((tmp_path / "description.txt").read_text())
    assert description["performance_measures"] == ["loss", "norm_error"]
    assert description["algorithm_cutoff_time"] == 3
    runs = (tmp_path / "algorithm_runs.arff").read_text()
    assert ",other" in runs
    assert "?" not in runs


LONG = "task,method,seed,accuracy,time\n007,a,1,0.9,1\n007,a,2,0.7,3\n007,b,1,1,1\nx,b,1,0.5,4\n"
KEYS = {"dataset": "task", "algorithm": "method", "loss": "accuracy", "maximize": True}


def test_a_long_table_averages_its_folds_and_joins_its_features(tmp_path):
    long, features = tmp_path / "long.csv", tmp_path / "features.csv"
    long.write_text(LONG)
    features.write_text("task;rows;kind\nx;20;text\n007;10;image\nother;5;text\n")
    table = imported(long=long, features=features, fold="seed", seconds="time", **KEYS)
    assert table.losses.index.tolist() == ["007", "x"]
    np.testing.assert_allclose(table.losses, [[0.2, np.nan], [np.nan, 0.5]])
    np.testing.assert_allclose(table.seconds, [[2, np.nan], [np.nan, 4]])
    assert table.features.loc["007"].to_dict() == {"rows": 10, "kind=image": 1, "kind=text": 0}


@pytest.mark.parametrize(
    ("keys", "message"),
    [({}, "line 3 repeats .* `fold`"), ({"loss": "acuracy"}, "Did you mean 'accuracy'")],
)
def test_an_ambiguous_long_table_is_refused_with_the_cause(tmp_path, keys, message):
    (tmp_path / "long.csv").write_text(LONG)
    with pytest.raises(InputError, match=message):
        imported(long=tmp_path / "long.csv", **KEYS | keys)


def test_in_a_scenario_of_running_times_an_unfinished_run_costs_ten_cutoffs(scenario):
    failed = imported(aslib=scenario).losses.isna()
    edit(scenario / "description.txt", "solution_quality", "runtime")
    edit(scenario / "description.txt", "algorithm_cutoff_time: 1", "algorithm_cutoff_time: 60")
    assert failed.any(axis=None)
    assert (imported(aslib=scenario).losses == 600).equals(failed)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("description.txt", "maximize", "maximise", "must list"),
        ("description.txt", "maximize:", "maximize: [", "not YAML"),
        ("algorithm_runs.arff", "ATTRIBUTE loss", "ATTRIBUTE los", "no column 'loss'"),
        ("feature_values.arff", "\nd3,", "\nother,", "no row for 'd3'"),
        ("cv.arff", "\nd3,", "\n?,", "has no instance_id"),
    ],
)
def test_a_damaged_scenario_is_refused_with_the_cause(scenario, name, old, new, message):
    edit(scenario / name, old, new)
    with pytest.raises(InputError, match=message):
        imported(aslib=scenario)


@pytest.mark.parametrize(("worst", "is_missing"), [(1.0, True), (0.6, False), (0.35, False)])
def test_only_a_record_of_100_percent_error_means_no_result(tmp_path, worst, is_missing):
    errors = {"Best": 0.1, "Default": 0.3, "Worst": worst}
    rows = [f"d,900,0.881,{name},{(error - 0.1) / 0.01}" for name, error in errors.items()]
    path = tmp_path / "meta.csv"
    path.write_text("\n".join(["DS_Name,T,Hc,Alg_Name,Norm_error", *rows]))
    assert imported(statlog=path).losses.loc["d"].isna().tolist() == [False, False, is_missing]


def test_a_statlog_table_comes_from_openml_with_its_class_as_norm_error(tmp_path):
    records = {"DS_Name": list("aabb"), "p": [3, 3, 5, 5], "Alg_Name": list("xyxy")}
    with OpenMLServer() as server:
        server.add_dataset(566, "meta", pd.DataFrame(records | {"class": [0, 2.5, 9, 0]}))
        settings = OpenMLSettings(server=server.url, cache=str(tmp_path))
        table = read_imported(ImportedTable(openml=566), settings)
    assert table.norm_errors.to_dict("list") == {"x": [0, 9], "y": [2.5, 0]}
    assert table.features.to_dict("list") == {"p": [3, 5]}


def test_the_1994_table_lacks_the_results_that_the_book_lacks():
    table = imported(statlog=reference("statlog/meta.arff"))
    book = pd.read_csv(reference("statlog/errors-1994.csv"), index_col=0).T
    assert (table.losses.shape, table.features.shape) == ((22, 24), (22, 19))
    np.testing.assert_array_equal(table.losses.loc[book.index, book.columns].isna(), book.isna())


def test_a_published_scenario_brings_its_folds_and_error_rates():
    table = imported(aslib=reference("aslib/OPENML-WEKA-2017"))
    assert (table.losses.shape, table.features.shape) == ((105, 30), (105, 103))
    assert table.folds.nunique() == 10
    assert table.losses.loc["2097", "8990_weka.MultilayerPerceptron"] == pytest.approx(0.116174)
    assert (table.norm_errors.min(axis=1) == 0).all()
