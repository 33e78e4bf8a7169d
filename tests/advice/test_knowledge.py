"""Today's code is the code that made the shipped studies, and gives their figures again."""

import numpy as np
import pytest

from metaselect.advice.forecasting.evidence import SHIPPED, read_evidence
from metaselect.advice.forecasting.metafeatures import measure
from metaselect.algorithms.catalogue import MODERN, REGRESSION, SERIES, STANDARD, TEXT
from metaselect.data.load import load
from metaselect.data.spec import DatasetSpec
from metaselect.evaluation.api import evaluate
from metaselect.evaluation.protocol import Protocol
from metaselect.metafeatures.groups import GROUPS
from metaselect.results.folder import ResultsFolder
from metaselect.study.config import read_config
from metaselect.study.plan import Plan
from metaselect.targets.losses import LOSSES

FOLDER = ResultsFolder(SHIPPED / "classification")
STUDIES = {
    "classification": STANDARD | MODERN,
    "regression": REGRESSION,
    "text": TEXT,
    "series": SERIES,
}
REBUILD = "run scripts/rebuild_knowledge.py"
# Iterative fits round differently on another processor, which can move a row or two.
SENSITIVE = "Splines|MLP-|Logistic-|Backprop|Cascade|SMART|DIPOL92|LS-SVM"


@pytest.fixture(scope="module")
def probe():
    return load(DatasetSpec(builtin="cleveland"))


@pytest.fixture(params=STUDIES)
def study(request):
    """Return a shipped study's folder, and its algorithms in today's catalogue."""
    return ResultsFolder(SHIPPED / request.param), list(STUDIES[request.param])


def work_record(algorithms):
    config = {
        "datasets": [{"builtin": "iris"}],
        "algorithms": algorithms,
        "metafeatures": list(GROUPS),
    }
    return Plan(read_config(config)).work_record


def changed(shipped, present):
    return sorted({name for name, _ in shipped.items() ^ present.items()})


def test_a_shipped_study_covers_its_catalogue_and_names_no_file(study):
    folder, algorithms = study
    assert set(folder.table("calibrated")["algorithm"]) == set(algorithms)
    assert not any("path" in entry for entry in folder.provenance["config"]["datasets"])


def test_no_module_behind_a_shipped_study_has_changed(study):
    folder, algorithms = study
    assert changed(folder.provenance["modules"], work_record(algorithms)["modules"]) == [], REBUILD


def test_every_code_key_of_a_shipped_study_matches(study):
    folder, algorithms = study
    shipped, present = folder.provenance, work_record(algorithms)
    if others := changed(shipped["libraries"], present["libraries"]):
        pytest.skip(f"the keys cover the libraries, and these are other builds: {others}")
    for part in ("code", "measures_code"):
        assert changed(shipped[part], present[part]) == [], REBUILD


def test_an_algorithm_with_another_setting_has_another_code_key():
    edited = {"name": "SVM", "params": {"C": 0.01}}
    records = [work_record(["Discrim", svm])["code"] for svm in ("SVM", edited)]
    assert changed(*records) == ["SVM"]


def stale(dataset, algorithms):
    """Refit the algorithms, and return those whose error is not the shipped one."""
    protocol = Protocol(**FOLDER.provenance["config"]["evaluation"])
    found = evaluate(dataset, algorithms, protocol).set_index("algorithm")["error"]
    shipped = FOLDER.table("errors").query("dataset == 'builtin-cleveland'").set_index("algorithm")
    leeway = np.where(found.index.str.match(SENSITIVE), 3.5 / len(dataset.y), 1e-4)
    return list(found.index[~(np.abs(found - shipped.loc[found.index, "loss"]) < leeway)])


def test_refitting_every_algorithm_gives_its_shipped_error(probe):
    assert stale(probe, [*STANDARD, *MODERN]) == [], REBUILD


def test_an_algorithm_that_has_changed_is_found_stale(probe):
    assert stale(probe, ["Discrim", STANDARD["SVM"].with_params({"C": 0.01})]) == ["SVM"]


def test_measuring_a_dataset_gives_the_shipped_meta_features(probe):
    evidence = read_evidence(None, LOSSES["error"])
    shipped = evidence.table.features.loc["builtin-cleveland"]
    measured = measure(probe, evidence, 0)
    shipped = shipped[~shipped.index.str.contains("text")]  # Only tables with text have these.
    assert set(measured.index) == set(shipped.index)
    exact = [name for name in shipped.index if "." not in name and "kernel" not in name]
    # The Brier scores of the landmarks move little where rounding changes a few rows' classes.
    landmarks = [name for name in shipped.index if name.startswith("brier.")]
    assert landmarks
    np.testing.assert_allclose(measured[landmarks], shipped[landmarks], rtol=0.02, err_msg=REBUILD)
    np.testing.assert_allclose(measured[exact], shipped[exact], rtol=1e-3, err_msg=REBUILD)


def test_refitting_every_regressor_gives_its_shipped_loss():
    folder = ResultsFolder(SHIPPED / "regression")
    protocol = Protocol(**folder.provenance["config"]["evaluation"])
    found = evaluate(load(DatasetSpec(builtin="diabetes")), REGRESSION, protocol)
    shipped = folder.table("errors").query("dataset == 'builtin-diabetes'")
    assert list(found["algorithm"]) == list(shipped["algorithm"])
    np.testing.assert_allclose(found["error"], shipped["loss"], rtol=0.01, err_msg=REBUILD)
