"""Sums of kernels agree with their definitions, with compiled code and without it."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import logsumexp

from metaselect.classifiers.kernels import ridge
from metaselect.numerics import exponentials, kernel_sums


@pytest.fixture(params=[False, True], ids=["NumPy", "compiled"])
def points(request, monkeypatch):
    monkeypatch.setattr(kernel_sums, "is_worth_compiling", lambda _: request.param)
    random = np.random.default_rng(0)
    centres = random.normal(size=(700, 4))
    near_and_far = random.normal(size=(300, 4)) * np.geomspace(0.1, 1e4, 300)[:, None]
    return np.vstack([centres[:20], near_and_far]), centres


@pytest.mark.parametrize("kernel", ["gaussian", "matern"])
@pytest.mark.parametrize("outputs", [(), (3,)])
def test_the_sums_are_the_kernel_matrix_times_the_weights(points, kernel, outputs):
    weights = np.random.default_rng(1).normal(size=(700, *outputs))
    expected = getattr(ridge, kernel)(cdist(*points, "sqeuclidean"), 0.7) @ weights
    found = kernel_sums.kernel_sums(*points, weights, 0.7, kernel)
    np.testing.assert_allclose(found, expected, atol=1e-12)


def test_the_logarithm_of_a_sum_holds_far_from_every_centre(points):
    expected = logsumexp(-3 * cdist(*points, "sqeuclidean"), axis=1)
    np.testing.assert_allclose(kernel_sums.log_gaussian_sums(*points, 3), expected, 1e-12, 1e-12)


def test_the_compiled_exponential_is_right_to_the_last_digits():
    exponents = np.r_[np.linspace(-60, 0, 10_001), np.nan]
    expected = np.exp(exponents)
    exponentials.gaussian(exponents, -60.0)
    np.testing.assert_allclose(exponents, expected, rtol=1e-15)
