"""Today's code gives the shipped figures on a dataset that needs no download."""

import numpy as np
import pytest

from metaselect.advice.forecasting.evidence import SHIPPED, read_evidence
from metaselect.advice.forecasting.metafeatures import measure
from metaselect.algorithms.catalogue import MODERN, REGRESSION, STANDARD
from metaselect.data.load import load
from metaselect.data.spec import DatasetSpec
from metaselect.evaluation.api import evaluate
from metaselect.evaluation.protocol import Protocol
from metaselect.results.folder import ResultsFolder
from metaselect.targets.losses import LOSSES

FOLDER = ResultsFolder(SHIPPED / "classification")
REBUILD = "run scripts/rebuild_knowledge.py"
# Iterative fits round differently on another processor, which can move a row or two.
SENSITIVE = "Splines|MLP-|Logistic-|Backprop|Cascade|SMART|DIPOL92|LS-SVM"


@pytest.fixture(scope="module")
def probe():
    return load(DatasetSpec(builtin="cleveland"))


def test_the_knowledge_covers_the_catalogue_and_names_no_file():
    assert set(FOLDER.table("calibrated")["algorithm"]) == {*STANDARD, *MODERN}
    assert not any("path" in entry for entry in FOLDER.provenance["config"]["datasets"])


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
