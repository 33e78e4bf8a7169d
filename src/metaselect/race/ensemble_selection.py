"""Blending by log loss, for which each member is just the probability that it gave the truth."""

import numpy as np

STEPS = 20
TINY = 1e-12


def likelihoods(probabilities: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The probability given to each row's true class."""
    return (probabilities[np.arange(len(truth)), truth] + TINY).astype(np.float32)


def log_loss(given: np.ndarray) -> np.ndarray:
    """Of each row of likelihoods."""
    return -np.log(given).mean(axis=-1, dtype=np.float64)


def ensemble_selection(given: np.ndarray) -> np.ndarray:
    """A weight per row of likelihoods: members are added greedily, with replacement.

    References
    ----------
    Caruana and others (2004), Ensemble selection from libraries of models.
    """
    counts, total = np.zeros(len(given)), np.zeros(given.shape[1], np.float32)
    for _ in range(STEPS if len(given) > 1 else 1):
        best = log_loss(total + given).argmin()
        counts[best] += 1
        total += given[best]
    return counts / counts.sum()


def possible_gain(blend: np.ndarray, candidate: np.ndarray) -> float:
    """The fall in log loss from adding the candidate, if it was one standard error unlucky.

    It is a Newton step in the candidate's weight.
    """
    ratios = np.minimum(candidate / blend, 20).astype(np.float64) - 1
    curvature = (ratios**2).mean() + TINY
    slope = max(ratios.mean() + ratios.std() / np.sqrt(len(ratios)), 0)
    step = min(slope / curvature, 1)
    return float(step * slope - step**2 * curvature / 2)
