"""Screening a wide table for the columns that say most about the target."""

import numpy as np


def strongest_columns(
    numbers: np.ndarray, targets: np.ndarray, count: int, scales: np.ndarray | None = None
) -> np.ndarray:
    """Return the sorted positions of the `count` columns that correlate most with the targets.

    A column's strength is the sum of its squared correlations with the columns of `targets`, and a
    gap counts as its mean. `scales` takes the place of the targets' variances. With indicators of
    all the classes as targets and their shares as scales, the strength is the correlation ratio.
    """
    scales = targets.var(axis=0) if scales is None else scales
    with np.errstate(all="ignore"):
        centred, gaps = numbers.astype(np.float64), np.isnan(numbers)
        np.copyto(centred, 0, where=gaps)
        centred -= centred.sum(axis=0) / (len(numbers) - gaps.sum(axis=0))
        np.copyto(centred, 0, where=gaps)
        spread = np.einsum("ij,ij->j", centred, centred)
        link = ((targets - targets.mean(axis=0)).T @ centred) ** 2 / scales[:, None]
        return np.sort(np.argsort(-np.nan_to_num(link.sum(axis=0) / spread), kind="stable")[:count])
