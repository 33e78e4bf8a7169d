"""Fit multinomial logistic regression on all folds at once."""

import numpy as np

from metaselect.metafeatures.landmarks.sample import FOLDS, LOGIT_FLOOR, Sample
from metaselect.numerics.probabilities import softmax

STEPS = 50


def logistic(sample: Sample) -> np.ndarray:
    """Return the held-out probabilities of logistic regression with a unit ridge.

    It is fitted by accelerated descent on Böhning's (1992) bound of the curvature.
    """
    X = np.column_stack([sample.components, np.ones(sample.n)])
    ridge = np.append(np.ones(X.shape[1] - 1), 1e-6)
    # In this basis the bound is the identity, so a plain gradient step is safe.
    basis = np.linalg.inv(np.linalg.cholesky(0.5 * X.T @ X + np.diag(ridge))).T
    X, penalty = (X @ basis).astype(np.float32), (basis.T * ridge @ basis).astype(np.float32)
    trains = (sample.fold != np.arange(FOLDS)[:, None]).astype(np.float32)
    targets = sample.onehot.T[:, None].astype(np.float32, order="C")
    shape = (sample.k, FOLDS, sample.n)
    weights = ahead = np.zeros((sample.k * FOLDS, X.shape[1]), np.float32)
    for step in range(STEPS):
        residuals = softmax((ahead @ X.T).reshape(shape), axis=0, floor=LOGIT_FLOOR)
        residuals -= targets
        residuals *= trains
        moved = ahead - residuals.reshape(-1, sample.n) @ X - ahead @ penalty
        weights, ahead = moved, moved + step / (step + 3) * (moved - weights)
    scores = (weights @ X.T).reshape(shape)[:, sample.fold, np.arange(sample.n)]
    return softmax(scores.T.astype(float), floor=LOGIT_FLOOR)
