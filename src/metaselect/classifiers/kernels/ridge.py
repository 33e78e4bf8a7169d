"""Kernel ridge regression with an unpenalised bias, and its leave-one-out error in closed form.

With H = K + ridge·I, u = H⁻¹1 and P = H⁻¹ − uuᵀ/(1ᵀu), the coefficients are A = PY, and leaving
row i out gives the residual Aᵢ/Pᵢᵢ. A change dH changes P by −P·dH·P, which gives the gradient.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import cholesky
from scipy.linalg.lapack import dtrtri
from scipy.optimize import minimize

from metaselect.numerics.distances import squared_distances

RIDGES = (1e-5, 1e3)
WIDTHS = (1e-3, 1e2)  # Of gamma times the mean squared distance.
MAX_EVALUATIONS = 15
GRID_RIDGES = np.geomspace(1e-3, 1e2, 11)
GRID_WIDTHS = np.array([0.1, 0.4, 1.5, 6])


def gaussian(distances: np.ndarray, gamma: float) -> np.ndarray:
    """Return the RBF kernel of squared distances."""
    exponents = distances * -gamma
    # The floor keeps subnormal numbers, which are very slow, out of the factorisation.
    return np.exp(np.maximum(exponents, -40, out=exponents), out=exponents)


def matern(distances: np.ndarray, gamma: float) -> np.ndarray:
    """Return the Matérn kernel of order 3/2, which allows sharper bends than the RBF kernel."""
    radii = np.sqrt(distances * gamma).clip(max=40)
    kernel = np.exp(-radii)
    kernel *= np.add(radii, 1, out=radii)
    return kernel


def solve(
    kernel: np.ndarray, targets: np.ndarray, ridge: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the coefficients, the bias and the leave-one-out residuals."""
    root = inverse_root(kernel, ridge)
    u = root.T @ root.sum(axis=1)
    bias = u @ targets / u.sum()
    coefficients = root.T @ (root @ (targets - bias))
    diagonal = np.einsum("ij,ij->j", root, root) - u**2 / u.sum()
    return coefficients, bias, coefficients / diagonal[:, None]


def tune(
    X: np.ndarray, targets: np.ndarray, ridge: float | None, gamma: float | None
) -> tuple[float, float]:
    """Return the ridge and gamma with the least leave-one-out error.

    One that is given stays fixed.
    """
    if ridge is not None and gamma is not None:
        return ridge, gamma
    distances = squared_distances(X, X)
    unit = 1 / (distances.mean() or 1.0)
    bounds = [
        RIDGES if ridge is None else (ridge, ridge),
        (WIDTHS[0] * unit, WIDTHS[1] * unit) if gamma is None else (gamma, gamma),
    ]
    best = minimize(
        log_press,
        np.log([ridge or 0.3, gamma or unit]),
        args=(distances, targets),
        jac=True,
        method="L-BFGS-B",
        bounds=np.log(bounds),
        options={"maxfun": MAX_EVALUATIONS, "gtol": 2e-3, "ftol": 1e-5},
    )
    return float(np.exp(best.x[0])), float(np.exp(best.x[1]))


def tune_on_held_out(
    X: np.ndarray,
    targets: np.ndarray,
    held: np.ndarray,
    ridge: float | None,
    gamma: float | None,
    kernel_of: Callable[[np.ndarray, float], np.ndarray] = gaussian,
) -> tuple[float, float, np.ndarray]:
    """Search a grid for the ridge and gamma with the least error on the `held` rows.

    Their outputs on those rows are returned with them.
    """
    distances = squared_distances(X, X[~held])
    bias, fits = targets[~held].mean(axis=0), []
    for width in [gamma] if gamma else GRID_WIDTHS / (distances.mean() or 1.0):
        kernel = kernel_of(distances, width)
        values, vectors = np.linalg.eigh(kernel[~held])
        towards, along = kernel[held] @ vectors, vectors.T @ (targets[~held] - bias)
        for penalty in [ridge] if ridge else GRID_RIDGES:
            outputs = bias + towards @ (along / (values + penalty)[:, None])
            fits.append((float(penalty), float(width), outputs))
    return min(fits, key=lambda fit: ((fit[2] - targets[held]) ** 2).sum())


def log_press(
    logs: np.ndarray, distances: np.ndarray, targets: np.ndarray
) -> tuple[float, np.ndarray]:
    """Return the log of the leave-one-out sum of squares, and its gradient.

    The gradient is in log ridge and log gamma.
    """
    ridge, gamma = np.exp(logs)
    kernel = gaussian(distances, gamma)
    root = inverse_root(kernel, ridge)
    P = root.T @ root
    u = P.sum(axis=1)
    P -= np.outer(u, u / u.sum())
    diagonal = np.diag(P)[:, None]
    coefficients = P @ targets
    residuals = coefficients / diagonal
    squares = (residuals**2).sum(axis=1, keepdims=True)
    press = squares.sum() + 1e-12
    # Half the derivative of the sum of squares by each entry of H.
    weighted = P * np.sqrt(squares / diagonal)
    by_entry = weighted.T @ weighted - (P @ (residuals / diagonal)) @ coefficients.T
    gradient = [ridge * np.trace(by_entry), -gamma * np.vdot(by_entry, kernel * distances)]
    return float(np.log(press)), 2 * np.array(gradient) / press


def inverse_root(kernel: np.ndarray, ridge: float) -> np.ndarray:
    """Return the triangular R with RᵀR = (kernel + ridge·I)⁻¹."""
    system = kernel.copy()
    system.flat[:: len(system) + 1] += ridge
    # The transpose is the same matrix, in the order that LAPACK can overwrite.
    lower = cholesky(system.T, lower=True, overwrite_a=True, check_finite=False)
    return dtrtri(lower, lower=True, overwrite_c=True)[0]
