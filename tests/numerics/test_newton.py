import numpy as np
import pytest

from metaselect.numerics.newton import minimise
from metaselect.targets.classes.calibration import SLOPES, Calibration


def hyperbola(point):
    """Its minimum is at 3, and a full Newton step from afar overshoots ever further."""
    root = np.hypot(1, point - 3)
    return root.sum(), lambda: ((point - 3) / root, np.diag(root**-3))


def test_the_minimum_is_found_where_full_steps_diverge():
    found = minimise(hyperbola, np.array([-20.0, 40.0]), np.array([True, True]))
    assert found == pytest.approx([3, 3], abs=1e-3)


def test_a_parameter_that_is_not_free_stays():
    found = minimise(hyperbola, np.array([-20.0, 40.0]), np.array([False, True]))
    assert found == pytest.approx([-20, 3], abs=1e-3)


def test_scores_that_rank_backwards_are_calibrated_to_the_class_shares():
    truth = (np.arange(1000) % 5 == 0).astype(int)
    scores = np.array([[0.1, 0.9], [0.9, 0.1]])[truth]
    calibration = Calibration.fit(scores, "probability", truth)
    assert calibration.slope == SLOPES[0]
    assert calibration.apply(scores)[:, 1].mean() == pytest.approx(0.2, abs=0.005)
