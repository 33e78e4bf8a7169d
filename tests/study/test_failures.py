"""Algorithms that misbehave become rows, and mistakes stop the run before any work."""

import pytest
from support.study import StudyFolder, blobs

TROUBLE = """
import ctypes, os, signal, time
import numpy as np
from sklearn.dummy import DummyClassifier

class Trouble(DummyClassifier):
    def __init__(self, how=None):
        super().__init__()
        self.how = how

    def fit(self, X, y):
        if self.how == "raise":
            raise RuntimeError("no good")
        if self.how == "crash":
            ctypes.string_at(0)
        if self.how == "exit":
            os._exit(3)
        if self.how == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        if self.how == "hog":
            self.hoard = np.ones(40_000_000)
            time.sleep(0.2)
        if self.how == "slow":
            time.sleep(0.6)
        return super().fit(X, y)
"""


@pytest.fixture
def study(tmp_path):
    study = StudyFolder(tmp_path)
    study.add_dataset("blobs", blobs(0))
    return study


def test_a_misbehaving_algorithm_becomes_a_row_and_a_higher_limit_retries_it(study):
    (study.path / "trouble.py").write_text(TROUBLE)
    study.config["algorithms"] = ["Discrim", "TClass"] + [
        {"name": how, "estimator": "trouble.Trouble", "params": {"how": how}}
        for how in ("raise", "crash", "exit", "kill", "hog", "slow")
    ]
    study.config["evaluation"] |= {"timeout_s": 1.5, "memory_mb": 100}
    study.run()
    rows = study.errors().loc["blobs"]
    expected = {
        "TClass": ("skipped", "time series"),
        "raise": ("failed", "RuntimeError: no good"),
        "crash": ("failed", "SIGSEGV"),
        "exit": ("failed", "status 3"),
        "kill": ("failed", "SIGKILL"),
        "hog": ("failed", "out of memory"),
        "slow": ("timeout", "1.5 s"),
    }
    for name, (status, reason) in expected.items():
        assert rows.loc[name, "status"] == status
        assert reason in rows.loc[name, "reason"]
    assert list(rows["norm_error"].dropna().index) == ["Discrim"]
    assert (study.results / "meta.data").read_text().count(" ?\n") == len(expected)
    assert study.run().did_nothing

    study.config["evaluation"] |= {"timeout_s": 60, "memory_mb": 2000}
    assert study.run().fitted == {"blobs": 3}
    rows = study.errors().loc["blobs"]
    assert set(rows.index[rows["status"] == "ok"]) == {"Discrim", "hog", "slow"}
    assert rows.loc["slow", "fit_seconds"] > 1.5

    study.config["evaluation"] |= {"timeout_s": 1.5}
    assert study.run().fitted == {}
    assert study.errors().loc[("blobs", "slow"), "status"] == "timeout"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"evaluation": {"fold": 3}}, "evaluation: unknown key 'fold'. Did you mean 'folds'?"),
        (
            {"algorithms": ["kNN", {"name": "SVM", "params": {"gama": 1}}]},
            "algorithms[1] (SVM): params: ",
        ),
    ],
)
def test_a_config_mistake_stops_the_run_before_any_work(study, change, message):
    study.config |= change
    outcome = study.run(check=False)
    assert outcome.code != 0
    assert message in outcome.text
    assert "Traceback" not in outcome.text
    assert not list(study.path.rglob("*.npz"))


def test_a_bad_dataset_is_named_and_the_others_work_is_kept(study):
    bad = study.add_dataset("=bad $(name) {x}", blobs(1).rename(columns={"class": "Class_"}))
    outcome = study.run(check=False)
    assert outcome.code != 0
    assert "=bad $(name) {x}" in outcome.text
    assert "Did you mean 'Class_'?" in outcome.text
    assert "Traceback" not in outcome.text
    assert not (study.results / "errors.csv").exists()

    blobs(1).to_csv(bad, index=False)
    assert study.run().fitted == {"=bad $(name) {x}": 3}
    assert "\n'=bad $(name) {x}," in (study.results / "errors.csv").read_text()
    assert {len(line.split()) for line in (study.results / "meta.data").open()} == {22}


def test_a_module_edited_in_mid_run_stores_nothing_under_its_old_key(study):
    editing = "open(__file__, 'a').write('#')\n        return super().fit"
    (study.path / "trouble.py").write_text(TROUBLE.replace("return super().fit", editing))
    study.config["algorithms"] = [{"name": "restless", "estimator": "trouble.Trouble"}]
    assert "trouble.py changed while the study was running" in study.run(check=False).text
    assert not list(study.path.rglob("*.npz"))


NEEDY = """
import importlib
from sklearn.dummy import DummyClassifier

class Reads(DummyClassifier):
    def fit(self, X, y):
        try:
            open("weights.txt").close()
        except OSError as error:
            raise RuntimeError("no weights") from error
        return super().fit(X, y)

class Imports(DummyClassifier):
    def fit(self, X, y):
        importlib.import_module("late" + "comer")
        return super().fit(X, y)
"""


def test_a_run_that_missed_a_file_or_a_package_is_tried_again(study):
    (study.path / "needy.py").write_text(NEEDY)
    study.config["algorithms"] = ["Default", "needy.Reads", "needy.Imports"]
    study.run()
    assert list(study.errors()["status"]) == ["ok", "failed", "failed"]

    (study.path / "weights.txt").touch()
    (study.path / "latecomer.py").touch()
    assert study.run().fitted == {"blobs": 2}
    assert set(study.errors()["status"]) == {"ok"}
    assert study.run().did_nothing
