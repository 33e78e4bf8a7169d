"""What reruns and what does not, as a study decides it from its receipts."""

import json
import os
import site
from functools import partial

import pytest
import yaml
from support.pages import words
from support.study import blobs

from metaselect.base.files import file_checksum
from metaselect.results.folder import ResultsFolder

OWN_MODULE = """
from sklearn.neighbors import KNeighborsClassifier
from neighbours import K

def Mine():
    return KNeighborsClassifier(K)
"""


def test_a_second_run_does_nothing_even_after_reordering_and_commenting(study):
    assert study.run(target="all").did_nothing
    study.config["datasets"].reverse()
    study.config["algorithms"].reverse()
    reordered = yaml.safe_dump(dict(reversed(study.config.items())), sort_keys=False)
    (study.path / "config/config.yaml").write_text(f"# A comment\n{reordered}seed: 0\n")
    (study.path / "data0.csv").touch()
    assert study.run(target="all", save=False).did_nothing


def test_additions_fit_only_themselves_and_match_a_run_from_nothing(study):
    study.add_dataset("new", blobs(2))
    assert study.run().fitted == {"new": 3}
    study.config["algorithms"].append({"name": "RandomForest", "params": {"n_estimators": 5}})
    assert study.run().fitted == {"near": 1, "far": 1, "new": 1}
    study.config["algorithms"][-1]["params"]["n_estimators"] = 6
    assert study.run().fitted == {"near": 1, "far": 1, "new": 1}
    incremental = study.numbers()

    study.config["datasets"].reverse()
    study.config["algorithms"].reverse()
    assert study.run("--forceall", cores=1).fitted == {"near": 4, "far": 4, "new": 4}
    assert study.numbers() == incremental


def test_removals_fit_nothing_and_norm_error_follows_the_new_best(study):
    before = study.numbers()
    best = study.errors().loc["near", "error"].idxmin()
    study.config["algorithms"].remove(best)
    far = study.config["datasets"].pop()
    assert study.run().fitted == {}
    errors = study.errors()
    assert len(errors) == 2
    assert errors["norm_error"].min() == 0

    study.config["algorithms"].append(best)
    study.config["datasets"].append(far)
    assert study.run().fitted == {}
    assert study.numbers() == before


def test_the_threshold_the_loss_and_meta_learners_fit_no_classifier(study):
    assert (study.errors()["applicable"] == "Applicable").sum() > 2
    study.config |= {"applicability_threshold": 1e-9, "rank_by": "log_loss"}
    study.config["meta_learners"].append({"name": "again", "estimator": "average_rank"})
    assert study.run(target="all").fitted == {}
    errors = study.errors()
    assert (errors["applicable"] == "Applicable").sum() == 2
    assert errors["loss"].equals(errors["log_loss"])
    by_fold = study.table("folds.csv").groupby(["dataset", "algorithm"])["loss"]
    assert list(by_fold.mean()) == pytest.approx(list(errors["loss"]))
    yardsticks = study.table("datasets.csv").set_index("dataset")["cross_validation"]
    assert (yardsticks >= errors.groupby("dataset")["loss"].min() - 1e-12).all()
    assert "again" in set(study.table("selection.csv")["meta_learner"])


def test_a_loss_of_ones_own_ranks_the_stored_runs_and_an_edit_to_it_is_seen(study):
    study.config["rank_by"] = "scoring.cost"
    for factor in (3, 5):
        source = f"def cost(y_true, y_pred):\n    return {factor} * (y_true != y_pred).mean()\n"
        (study.path / "scoring.py").write_text(source)
        assert study.run(target="all" if factor == 5 else "tabulate").fitted == {}
        errors = study.errors()
        assert list(errors["loss"]) == pytest.approx(list(factor * errors["error"]))
        assert errors["norm_error"].notna().all()
    assert "ranks the algorithms by cost" in (study.results / "report.html").read_text()


def test_log_loss_ranks_an_algorithm_without_probabilities_and_tuning_tells_of_mistakes(study):
    tuned = {"name": "tuned", "estimator": "sklearn.svm.SVC", "tune": {"C": [-1, 1]}}
    study.config["algorithms"].append(tuned)
    assert "near: tuned: Tuning passed over C=-1. It raised" in study.run().text
    study.config["rank_by"] = "log_loss"
    assert study.run(target="all").fitted == {}
    assert study.errors()["norm_error"].notna().all()
    page = study.results / "report.html"
    assert "tuned is ranked by its calibrated scores" in words(page, "findings")
    assert "Tuning passed over C=-1" in words(page, "failures")


def test_the_job_and_the_table_tell_what_the_split_could_not_do(study):
    study.config["algorithms"] = ["Default"]
    study.config["datasets"][0]["evaluation"] = {"split": "order", "repeats": 2}
    study.config["datasets"].pop()
    spells = blobs(3, rows=300, spread=3).sample(frac=1, random_state=0)
    spells["class"] = (["top"] * 30 + ["low"] * 30) * 5
    study.add_dataset("spells", spells)
    text, datasets = study.run().text, study.table("datasets.csv").set_index("dataset")
    assert "near: `repeats` has no effect" in text
    assert "`repeats` has no effect" in datasets.loc["near", "notes"]
    assert f"spells: {datasets.loc['spells', 'split_caveat']}" in text
    assert datasets["split_caveat"].notna().to_dict() == {"near": False, "spells": True}


def test_new_content_refits_its_dataset_even_at_the_same_size_and_time(study):
    file = study.path / "data0.csv"
    before, times = study.errors(), file.stat()
    file.write_text(file.read_text().replace("low", "mid", 8))
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert study.run().fitted == {"near": 3}
    assert not study.errors().loc["near", "error"].equals(before.loc["near", "error"])


def test_the_folds_and_the_seed_refit_everything_even_when_swapped(study):
    study.config["datasets"].pop()
    study.config |= {"seed": 4}
    assert study.run().fitted == {"near": 3}
    study.config |= {"seed": 3, "evaluation": {"folds": 4}}
    assert study.run().fitted == {"near": 3}


def test_an_algorithms_source_and_library_version_refit_it_alone(study):
    study.config["datasets"].pop()
    study.config["algorithms"].append({"name": "mine", "estimator": "mine.Mine"})
    (study.path / "mine.py").write_text(OWN_MODULE + "import outside\n")
    (study.path / "neighbours.py").write_text("K = 1\n")
    packages = study.path / "site-packages"
    (packages / "Outside_Kit-1.dist-info").mkdir(parents=True)
    (packages / "outside.py").touch()
    (packages / "Outside_Kit-1.dist-info/RECORD").write_text("outside.py,,\n")
    about = packages / "Outside_Kit-1.dist-info/METADATA"
    about.write_text("Name: outside-kit\nVersion: 1.0\n")
    install = partial(site.addsitedir, str(packages))
    assert study.run(before=install).fitted == {"near": 1}
    before = study.errors().loc[("near", "mine"), "error"]

    (study.path / "neighbours.py").write_text("K = 15\n")
    assert study.run(before=install).fitted == {"near": 1}
    assert study.errors().loc[("near", "mine"), "error"] != before

    about.write_text("Name: outside-kit\nVersion: 1.1\n")
    assert study.run(before=install).fitted == {"near": 1}


def test_adding_a_group_of_measures_recomputes_no_other(study):
    stored = {file: file.stat().st_mtime_ns for file in study.results.glob("store/measures/*")}
    columns = set(study.table("metafeatures.csv"))
    study.config["metafeatures"].append("general")
    assert study.run().fitted == {}
    assert set(study.table("metafeatures.csv")) > columns
    assert len(stored) == 2
    assert stored == {file: file.stat().st_mtime_ns for file in stored}


def test_damaged_and_deleted_results_are_made_again(study):
    before = study.numbers()
    stored = study.errors()["predictions"]
    os.truncate(study.results / stored["near", "kNN"], 100)
    (study.results / stored["far", "Discrim"]).unlink()
    os.truncate(next(study.results.glob("store/measures/*")), 10)
    assert study.run().fitted == {"near": 1, "far": 1}
    assert study.numbers() == before

    os.truncate(study.results / "meta.data", 50)
    os.truncate(next(study.results.glob("store/receipts/evaluate/*")), 100)
    assert study.run().fitted == {}
    assert study.numbers() == before


def test_the_output_records_what_made_it(finished):
    import sklearn

    record = json.loads((finished.results / "provenance.json").read_text())
    assert record["config"]["evaluation"]["folds"] == 3
    assert record["versions"]["scikit-learn"] == sklearn.__version__
    assert file_checksum(finished.path / "data0.csv") in record["datasets"]["near"]["path"]


def test_meta_data_has_the_statlog_fields(finished):
    records = [
        line.split(" ") for line in (finished.results / "meta.data").read_text().splitlines()
    ]
    assert {len(record) for record in records} == {22}
    assert records[0][:4] == ["60", "60", "4", "3"]
    errors = finished.errors()
    assert [tuple(record[19:21]) for record in records] == list(errors.index)
    assert [float(r[21]) for r in records] == pytest.approx(list(errors["norm_error"]), abs=1e-6)


def test_a_study_reads_back_its_own_export_as_an_imported_table(study):
    losses = study.errors()["loss"]
    study.config |= {"results": "imported", "imported_table": {"aslib": "results/aslib"}}
    assert study.run(target="all").fitted == {}
    assert study.errors()["loss"].to_dict() == pytest.approx(losses.to_dict())
    assert (study.results / "report.html").exists()


def test_one_dataset_in_two_formats_has_the_same_numbers_and_settles_at_once(study):
    blobs(5).to_csv(study.path / "twin.tsv", sep="\t", index=False)
    blobs(5).to_parquet(study.path / "twin.parquet")
    study.config["datasets"] = [
        {"name": kind, "path": f"twin.{kind}"} for kind in ("tsv", "parquet")
    ]
    study.run()
    errors = study.errors()["error"]
    assert errors["tsv"].equals(errors["parquet"])
    assert study.run().did_nothing


def test_forcing_a_rule_or_a_file_refits_that_alone(study):
    before = study.numbers()
    measures = {file: file.stat().st_mtime_ns for file in study.results.glob("store/measures/*")}
    assert study.run("-R", "evaluate").fitted == {"near": 3, "far": 3}
    assert study.numbers() == before
    assert study.run("-R", "results/datasets/far/runs.json").fitted == {"far": 3}
    assert measures == {file: file.stat().st_mtime_ns for file in measures}


def test_forceall_frees_what_the_config_no_longer_uses(study):
    del study.config["datasets"][1:], study.config["algorithms"][1:]
    study.run("--forceall")
    assert len(list(study.results.glob("store/runs/*"))) == 1
    assert [folder.name for folder in study.results.glob("datasets/*")] == ["near"]


HIDING = """
import sys
from pathlib import Path
from sklearn.neighbors import KNeighborsClassifier

class Mine(KNeighborsClassifier):
    def fit(self, X, y):
        sys.path.insert(0, str(Path(__file__).parent / "lib"))
        from neighbours import K
        self.n_neighbors = K
        return super().fit(X, y)
"""


def test_a_helper_reached_through_sys_path_refits_its_algorithm_alone(study):
    study.config["datasets"].pop()
    study.config["algorithms"] += [
        {"name": "mine", "estimator": "mine.Mine"},
        {"name": "other", "estimator": "other.GaussianNB"},
    ]
    (study.path / "mine.py").write_text(HIDING)
    (study.path / "other.py").write_text("from sklearn.naive_bayes import GaussianNB\n")
    helper = study.path / "lib/neighbours.py"
    helper.parent.mkdir()
    helper.write_text("K = 1\n")
    assert study.run().fitted == {"near": 2}
    before = study.errors().loc[("near", "mine"), "error"]
    assert study.run().did_nothing

    helper.write_text("K = 15\n")
    assert study.run(target="provenance").fitted == {"near": 1}
    assert study.errors().loc[("near", "mine"), "error"] != before
    assert "lib/neighbours.py" in ResultsFolder(study.results).provenance["sources"]


def test_the_stored_predictions_give_the_tables_errors(finished):
    folder = ResultsFolder(finished.results)
    for (dataset, algorithm), error in finished.errors()["error"].items():
        run = folder.predictions(dataset, algorithm)
        assert (run.predicted != run.truth).mean() == pytest.approx(error)
        assert sorted(run.row) == list(range(60))
        assert (run.classes, run.score_kind) == (["low", "mid", "top"], "probability")
    assert folder.predictions("near", "absent") is None
