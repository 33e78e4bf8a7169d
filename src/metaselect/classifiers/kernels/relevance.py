"""A weight for each attribute in a kernel, by automatic relevance determination.

Kernel ridge regression is the mean of a Gaussian process, so the weights and the ridge can be those
of greatest marginal likelihood. With many weights, that overfits less than leave-one-out does.

References
----------
Rasmussen and Williams (2006). Gaussian Processes for Machine Learning, section 5.4.
"""

import numpy as np
from scipy.linalg import cholesky
from scipy.linalg.lapack import dpotri
from scipy.optimize import minimize

from metaselect.classifiers.kernels.ridge import gaussian
from metaselect.numerics.distances import squared_distances

MAX_EVALUATIONS = 18
PRIOR_SPREAD = 2.0  # The standard deviation of the logarithms of the squared weights.
START_WIDTH, START_RIDGE = 1.0, 0.1  # The width is a multiple of the total variance.
RIDGES = 1e-6, 1e2


def fit_weights(X: np.ndarray, y: np.ndarray, kernel: str) -> tuple[np.ndarray, float]:
    """Return what to multiply each column by, for a kernel whose gamma is 1, and the ridge.

    `y` has one target, or a column for each.
    """
    start = -np.log(START_WIDTH * X.var(axis=0).sum() or 1.0)
    best = minimize(
        negative_log_posterior,
        np.r_[np.log(START_RIDGE), np.full(X.shape[1], start)],
        args=(X, y - y.mean(axis=0), kernel),
        jac=True,
        method="L-BFGS-B",
        bounds=[np.log(RIDGES), *[(start - 12, start + 10)] * X.shape[1]],
        options={"maxfun": MAX_EVALUATIONS, "ftol": 1e-4},
    )
    return np.exp(best.x[1:] / 2), float(np.exp(best.x[0]))


def negative_log_posterior(
    logs: np.ndarray, X: np.ndarray, y: np.ndarray, kernel: str
) -> tuple[float, np.ndarray]:
    """Return the value and gradient at the logarithms of the ridge and of the squared weights.

    The variance of the signal is profiled out, and a prior draws the weights toward each other.
    """
    ridge, scaled = np.exp(logs[0]), X * np.exp(logs[1:] / 2)
    system, slopes = _kernel_and_slopes(squared_distances(scaled, scaled), kernel)
    system.flat[:: len(y) + 1] += ridge
    lower = cholesky(system.T, lower=True, overwrite_a=True, check_finite=False)
    half_log_determinant = np.log(np.diag(lower)).sum()
    inverse = dpotri(lower, lower=True, overwrite_c=True)[0]
    inverse = inverse + inverse.T
    inverse.flat[:: len(y) + 1] /= 2
    y = y.reshape(len(y), -1)
    coefficients = inverse @ y
    variance = np.vdot(y, coefficients) / y.size + 1e-12
    # Twice the derivative by each entry of the system, for an average target.
    by_entry = inverse - np.dot(coefficients / (variance * y.shape[1]), coefficients.T)
    by_ridge = ridge * np.trace(by_entry) / 2
    by_entry *= slopes
    by_weight = (scaled * (by_entry @ scaled)).sum(axis=0) - by_entry.sum(axis=0) @ scaled**2
    deviations = (logs[1:] - logs[1:].mean()) / PRIOR_SPREAD
    value = len(y) * np.log(variance) / 2 + half_log_determinant + deviations @ deviations / 2
    return float(value), np.r_[by_ridge, by_weight + deviations / PRIOR_SPREAD]


def _kernel_and_slopes(distances: np.ndarray, kernel: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the kernel, and how fast it falls with the squared distance."""
    if kernel == "gaussian":
        values = gaussian(distances, 1.0)
        return values.copy(), values
    radii = np.sqrt(distances).clip(max=40)
    decay = np.exp(-radii)
    return (1 + radii) * decay, decay / 2
