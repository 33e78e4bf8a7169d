import re

import pytest
import yaml
from support.reference import ROOT

from metaselect.algorithms.catalogue import STANDARD
from metaselect.errors import InputError
from metaselect.study.config import read_config
from metaselect.study.plan import Plan
from metaselect.study.study import Study

WINE = {"datasets": [{"builtin": "wine"}]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"algoritms": []}, "unknown key 'algoritms'. Did you mean 'algorithms'?"),
        ({"algorithms": ["kNN", "randomforest"]}, "algorithms[1]: 'randomforest' is neither"),
        ({"algorithms": ["kNN", "kNN"]}, "algorithms: 2 entries are called 'kNN'"),
        ({"algorithms": [{"estimator": "a.B"}]}, "algorithms[0].name: this key is required"),
        ({"algorithms": [{"name": "x", "estimator": "absent.B"}]}, "algorithms[0] (x): estimator"),
        ({"algorithms": "kNN"}, "algorithms: should be a valid list, not 'kNN'"),
        ({"evaluation": {"folds": 1}}, "evaluation.folds: should be a whole number of 2 or more"),
        ({"evaluation": {"timeout_s": -1}}, "evaluation.timeout_s: should be greater than 0"),
        ({"evaluation": 5}, "evaluation: should be a mapping"),
        ({"seed": "x"}, "seed: should be a valid integer"),
        ({"rank_by": "f2"}, "rank_by: should be one of error"),
        ({"metafeatures": ["statlg"]}, "Did you mean 'statlog'?"),
        ({"algorithms": ["all", {"name": "x", "estimator": "no.B"}]}, "algorithms[1] (x): estim"),
        ({"algorithms": [{"name": "all", "grid": {"k": [1]}}]}, "`all` takes no settings"),
        ({"algorithms": [{"name": "kNN", "grid": {"k": 3}}]}, "grid.k: should be a valid list"),
        ({"algorithms": [{"name": "kNN", "tune": {"k": []}}]}, "algorithms[0] (kNN).tune.k: "),
        ({"algorithms": [{"name": "kNN", "grid": {"k": [1, 1]}}]}, "are called 'kNN[k=1]'"),
        ({"algorithms": [{"name": "kNN", "grid": {"k": [1]}, "tune": {"k": [2]}}]}, "Keep one"),
        ({"algorithms": [{"name": "kNN", "tune": dict.fromkeys("abcd", [1] * 9)}]}, "6,561"),
        ({"algorithms": [{"name": "kNN", "tune_by": "auc"}]}, "tune_by should be one of error"),
        ({"metafeatures": [{"name": "m"}]}, "metafeatures[0] (m).function: this key is required"),
        ({"metafeatures": [{"name": "m", "function": "no.f"}]}, "(m): function 'no.f' is in a"),
        ({"advice": {"meta_learner": "forst"}}, "advice.meta_learner: 'forst' is not among"),
        ({"datasets": []}, "datasets: the list is empty"),
        ({"datasets": [{"name": "w", "bultin": "wine"}]}, "datasets[0] (w): unknown key 'bultin'"),
        (
            {"datasets": [{"builtin": "wine", "evaluation": {"repeat": 2}}]},
            "(wine): evaluation: unknown key 'repeat'",
        ),
    ],
)
def test_a_mistake_names_its_key(change, message):
    with pytest.raises(InputError, match=re.escape(message)):
        Plan(read_config(WINE | change))


def test_the_default_study_runs_the_whole_catalogue_on_thirty_datasets(monkeypatch):
    monkeypatch.chdir(ROOT)
    config = read_config(yaml.safe_load((ROOT / "config/config.yaml").read_text()))
    assert {spec.name for spec in config.algorithms} >= set(STANDARD)
    assert len({spec.family for spec in config.datasets}) >= 30


def test_a_lone_or_dominant_dataset_gets_every_core(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "large.csv").write_text("a,b\n" * 2_000_000)
    small = [{"builtin": name} for name in ("wine", "iris", "digits")]

    def threads(datasets, cores):
        study = Study({"datasets": datasets})
        return [study.local_threads(job, cores) for job in study.plan.datasets]

    assert threads(small[:1], 8) == [8]
    assert threads(small, 2) == [1, 1, 1]
    assert threads([{"path": "large.csv"}, *small], 4) == [4, 1, 1, 1]


def test_params_are_read_as_people_type_them():
    typed = "{C: 1e-3, max_iter: None, kernel: rbf, class_weight: {1: 5}}"
    config = read_config(WINE | {"algorithms": [{"name": "SVM", "params": yaml.safe_load(typed)}]})
    expected = {"C": 0.001, "max_iter": None, "kernel": "rbf", "class_weight": {"1": 5}}
    assert config.algorithms[0].params == expected


def test_all_and_grids_stand_for_single_algorithms():
    typed = """
    - all
    - {name: kNN, params: {k: 7}}
    - {name: svm, estimator: sklearn.svm.SVC, grid: {C: [1, 1e-3], kernel: [rbf]}}
    """
    specs = read_config(WINE | {"algorithms": yaml.safe_load(typed)}).algorithms
    algorithms = {spec.name: spec.resolve() for spec in specs}
    assert set(algorithms) == {*STANDARD, "svm[C=1,kernel=rbf]", "svm[C=0.001,kernel=rbf]"}
    assert algorithms["kNN"].params == {"k": 7}
    assert algorithms["svm[C=0.001,kernel=rbf]"].params == {"C": 0.001, "kernel": "rbf"}


def test_the_advising_meta_learner_is_recorded():
    plan = Plan(read_config(WINE | {"advice": {"meta_learner": "forest"}}))
    assert plan.provenance["config"]["advice"] == {"meta_learner": "forest"}
