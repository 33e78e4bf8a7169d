import numpy as np
import pandas as pd
import pytest

from metaselect.portfolio.timing import Timing


def test_the_time_of_a_transform_grows_with_the_frames_and_that_of_a_table_does_not():
    random = np.random.default_rng(0)
    sizes = {"rows": random.integers(20, 600, 30), "frames": 2 ** random.integers(4, 12, 30)}
    shapes = pd.DataFrame(sizes).assign(attributes=1, classes=2)
    paces = {"transform": 2e-3 * shapes["frames"] + 20 / shapes["rows"], "table": 0.5}
    errors = pd.DataFrame(paces).rename_axis(index="dataset", columns="algorithm").stack()
    errors = errors.reset_index(name="fit_seconds_per_1000").assign(predict_seconds_per_1000=0)
    expected = Timing(errors, shapes).expected(500, 1, 2, frames=5000)
    assert expected["transform"] == pytest.approx(5, rel=0.2)
    assert expected["table"] == pytest.approx(0.25, rel=0.5)
