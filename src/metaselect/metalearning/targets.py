"""What the meta-learners regress on, as matrices with a row per dataset."""

import numpy as np
import pandas as pd


def regrets(losses: np.ndarray) -> np.ndarray:
    """How far each loss is above the least in its row."""
    return losses - np.fmin.reduce(losses, axis=1, keepdims=True)


def scaled_ranks(losses: np.ndarray) -> np.ndarray:
    """Mid-ranks within each row, between 0 and 1 however many results the row has."""
    places = pd.DataFrame(losses).rank(axis=1).to_numpy()
    return (places - 0.5) / np.maximum((~np.isnan(losses)).sum(axis=1, keepdims=True), 1)


def typical_regret(losses: np.ndarray) -> float:
    """The median regret of the runs that did not win: the unit in which differences matter."""
    behind = regrets(losses)
    behind = behind[behind > 0]
    return float(np.median(behind)) if len(behind) else 1.0


def soft_regrets(losses: np.ndarray, unit: float) -> np.ndarray:
    """Regrets that grow only logarithmically past `unit`, so that no one disaster rules a fit."""
    return np.log1p(regrets(losses) / unit)


def impute(values: np.ndarray) -> np.ndarray:
    """Each gap filled with the level of its dataset plus the usual offset of its algorithm.

    For fitting only: no filled value is ever scored. An algorithm with no result comes last.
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
    """Each algorithm's loss relative to its rivals' on a dataset, with no gaps."""
    soft = soft_regrets(losses, typical_regret(losses))
    return regret_and_rank(impute(soft), impute(scaled_ranks(losses)))


def regret_and_rank(soft: np.ndarray, ranked: np.ndarray) -> np.ndarray:
    """Soft regret and rank with about equal spread, centred on each dataset.

    Regret tells how much a wrong choice costs, and rank still tells the leaders apart on a dataset
    where all of them are close.
    """
    both = soft + 2 * ranked
    return both - both.mean(axis=1, keepdims=True)


def log_norm_errors(norm_errors: pd.DataFrame, losses: pd.DataFrame) -> np.ndarray:
    """log(1 + Norm_error), complete. Soft regret stands in where a table has no Norm_error."""
    values = norm_errors.to_numpy(dtype=float)
    if np.isnan(values).all():
        return impute(soft_regrets(losses.to_numpy(), typical_regret(losses.to_numpy())))
    return impute(np.log1p(values))
