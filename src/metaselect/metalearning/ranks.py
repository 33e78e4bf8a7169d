"""Compute ranks, winners and adjusted p-values, allowing for ties and missing runs."""

import numpy as np
import pandas as pd

DECIMALS = 12  # Losses that differ only past this are tied.


def ranks(losses: pd.DataFrame) -> pd.DataFrame:
    """Rank the algorithms on each dataset, from 1. Ties share a rank, and missing runs have none.

    Where some runs are missing the others' ranks are stretched over the full scale, so that a
    rank among few does not pass for a good one.
    """
    stretch = (losses.shape[1] + 1) / (losses.count(axis=1) + 1)
    return losses.round(DECIMALS).rank(axis=1).mul(stretch, axis=0)


def winners(losses: pd.DataFrame) -> pd.DataFrame:
    """Return whether each algorithm has the lowest loss on each dataset, alone or in a tie."""
    rounded = losses.round(DECIMALS)
    return rounded.eq(rounded.min(axis=1), axis=0)


def holm(p_values: np.ndarray) -> np.ndarray:
    """Return p-values adjusted by Holm's method, which bounds the chance of any false finding."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)
