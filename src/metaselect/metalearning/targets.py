"""Compute the targets that meta-learners regress on, as matrices with a row per dataset."""

import numpy as np
import pandas as pd


def regrets(losses: np.ndarray) -> np.ndarray:
    """Return how far each loss is above the least in its row."""
    return losses - np.fmin.reduce(losses, axis=1, keepdims=True)


def scaled_ranks(losses: np.ndarray) -> np.ndarray:
    """Return mid-ranks within each row, scaled to lie between 0 and 1."""
    places = pd.DataFrame(losses).rank(axis=1).to_numpy()
    return (places - 0.5) / np.maximum((~np.isnan(losses)).sum(axis=1, keepdims=True), 1)


def typical_regret(losses: np.ndarray) -> float:
    """Return the median regret of the runs that did not win, as the unit for differences."""
    behind = regrets(losses)
    behind = behind[behind > 0]
    return float(np.median(behind)) if len(behind) else 1.0


def soft_regrets(losses: np.ndarray, unit: float) -> np.ndarray:
    """Return regrets that grow logarithmically past `unit`, so that no outlier dominates a fit."""
    return np.log1p(regrets(losses) / unit)


def impute(values: np.ndarray) -> np.ndarray:
    """Fill each gap with the level of its dataset plus the usual offset of its algorithm.

    Filled values serve for fitting only, and are never scored. An algorithm with no result comes
    last.
    """
    known = ~np.isnan(values)
    if known.all():
        return values
    offsets = np.zeros(values.shape[1])
    for _ in range(3):
        levels = np.nansum(values - offsets, axis=1) / np.maximum(known.sum(axis=1), 1)
        # One imaginary average result keeps a rarely run algorithm from winning on luck.
        offsets = np.nansum(values - levels[:, None], axis=0) / (known.sum(axis=0) + 1)
    low, high = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    guesses = np.clip(levels[:, None] + offsets, low, high)
    return np.where(known, values, np.where(known.any(axis=0), guesses, 2 * high - low + 1))


def relative_losses(losses: np.ndarray) -> np.ndarray:
    """Return each algorithm's loss relative to its rivals' on a dataset, with no gaps."""
    soft = soft_regrets(losses, typical_regret(losses))
    return regret_and_rank(impute(soft), impute(scaled_ranks(losses)))


def regret_and_rank(soft: np.ndarray, ranked: np.ndarray) -> np.ndarray:
    """Return the sum of soft regret and rank, about equally weighted and centred per dataset.

    Regret tells how much a wrong choice costs, and rank still tells the leaders apart on a dataset
    where all of them are close.
    """
    both = soft + 2 * ranked
    return both - both.mean(axis=1, keepdims=True)


def log_norm_errors(norm_errors: pd.DataFrame, losses: pd.DataFrame) -> np.ndarray:
    """Return log(1 + Norm_error) without gaps, or soft regret if the table has no Norm_error."""
    values = norm_errors.to_numpy(dtype=float)
    if np.isnan(values).all():
        return impute(soft_regrets(losses.to_numpy(), typical_regret(losses.to_numpy())))
    return impute(np.log1p(values))
