import numpy as np
import pytest
from support.study import StudyFolder

from metaselect.base.files import SHIPPED
from metaselect.errors import InputError
from metaselect.metalearning.sources.shipped import read_shipped
from metaselect.metalearning.table import read_results
from metaselect.report.results import Results
from metaselect.results.folder import ResultsFolder


def test_the_benchmark_has_the_families_every_measure_and_a_yardstick_for_the_metric():
    advice = read_results(SHIPPED / "classification")
    errors, logs = (read_shipped(SHIPPED / "classification", m) for m in (None, "log_loss"))
    np.testing.assert_allclose(errors.losses, advice.losses, atol=1e-4)
    assert logs.families.nunique() < len(logs.losses)
    assert set(logs.features) == set(logs.measure_groups) > set(advice.features)
    assert (
        logs.cross_validation.mean()
        > logs.losses.min(axis=1).mean()
        > errors.losses.min(axis=1).mean()
    )
    with pytest.raises(InputError, match=r"no rmse\. Choose from error, "):
        read_shipped(SHIPPED / "classification", "rmse")


def test_the_shipped_study_of_numbers_is_reported_as_one(tmp_path):
    study = StudyFolder(tmp_path, imported_table={"shipped": "regression"})
    study.run(target="provenance")
    results = Results(ResultsFolder(study.results))
    assert results.is_regression
    assert results.loss_name == "relative RMSE"
    shipped = Results(ResultsFolder(SHIPPED / "regression"))
    for column in ("loss", "own_loss"):
        np.testing.assert_allclose(results.wide(column), shipped.wide(column), rtol=2e-3)
