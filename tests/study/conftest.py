import shutil

import pytest
import yaml
from support.study import StudyFolder, blobs


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A small study that has been run to its report."""
    study = StudyFolder(tmp_path_factory.mktemp("finished"))
    study.add_dataset("near", blobs(0))
    study.add_dataset("far", blobs(1, spread=2))
    assert study.run(target="all").fitted == {"near": 3, "far": 3}
    return study


@pytest.fixture
def study(finished, tmp_path):
    """A copy, made as users make one: with new times and without Snakemake's records."""
    ignore = shutil.ignore_patterns(".snakemake")
    shutil.copytree(finished.path, tmp_path / "copy", ignore=ignore)
    return StudyFolder(tmp_path / "copy", **yaml.safe_load(yaml.safe_dump(finished.config)))
