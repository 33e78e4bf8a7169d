"""The shipped figures are those of today's code."""

import numpy as np
import pytest

from metaselect.advice.forecasting.evidence import SHIPPED, read_evidence
from metaselect.advice.forecasting.metafeatures import measure
from metaselect.algorithms.catalogue import MODERN, STANDARD
from metaselect.data.load import load
from metaselect.data.spec import DatasetSpec
from metaselect.evaluation.api import evaluate
from metaselect.evaluation.protocol import Protocol
from metaselect.results.folder import ResultsFolder
from metaselect.targets.losses import LOSSES

FOLDER = ResultsFolder(SHIPPED)
REBUILD = "run scripts/rebuild_knowledge.py"


@pytest.fixture(scope="module")
def probe():
    return load(DatasetSpec(builtin="cleveland"))


def test_every_algorithm_has_its_figures_and_the_key_of_its_code():
    names = {*STANDARD, *MODERN}
    assert set(FOLDER.table("calibrated")["algorithm"]) == names
    assert set(FOLDER.provenance["code"]) == names
    assert not any("path" in entry for entry in FOLDER.provenance["config"]["datasets"])


def test_refitting_a_few_pairs_gives_the_shipped_errors(probe):
    names = [
        "C4.5",
        "Discrim",
        "NaiveBayes",
        "Boost-Quick",
        "Forest-Regular",
        "Splines",
        "MLP-Wide",
    ]
    protocol = Protocol(**FOLDER.provenance["config"]["evaluation"])
    found = evaluate(probe, names, protocol).set_index("algorithm")["error"]
    shipped = FOLDER.table("errors").set_index(["dataset", "algorithm"])["loss"][
        "builtin-cleveland"
    ]
    # Single precision rounds differently on another processor, which can move a row or two.
    leeway = np.where(found.index.isin(["Splines", "MLP-Wide"]), 3.5 / len(probe.y), 1e-4)
    assert (np.abs(found - shipped[found.index]) < leeway).all(), REBUILD


def test_measuring_a_dataset_gives_the_shipped_meta_features(probe):
    evidence = read_evidence(None, LOSSES["error"])
    shipped = evidence.table.features.loc["builtin-cleveland"]
    measured = measure(probe, evidence, 0)
    assert set(measured.index) == set(shipped.index)
    exact = [name for name in shipped.index if "." not in name and "kernel" not in name]
    np.testing.assert_allclose(measured[exact], shipped[exact], rtol=1e-3, err_msg=REBUILD)
