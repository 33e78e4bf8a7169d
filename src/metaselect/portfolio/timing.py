"""How long each algorithm is likely to take, learnt from the times in a study."""

import numpy as np
import pandas as pd

SWEEPS = 100
OUTLIER = 3.0  # Times the forecast. A slower run, as on free text, counts as no slower than this.
PREDICTED_SHARE = 0.2  # Of the rows, as in a fold.
TABLE_COLUMNS = 200  # Of the table that is built from time series.


class Timing:
    """Seconds as a sum of terms in the rows, attributes, classes and frames, none of them negative.

    Unlike a fit in logarithms, this keeps fixed overheads from flattening the growth with size.
    """

    def __init__(self, errors: pd.DataFrame, shapes: pd.DataFrame) -> None:
        """From the rows of errors.csv, and those of datasets.csv by dataset."""
        pace = errors["fit_seconds_per_1000"] + PREDICTED_SHARE * errors["predict_seconds_per_1000"]
        wide = errors.assign(pace=pace).pivot(index="dataset", columns="algorithm", values="pace")
        wide = wide.reindex(shapes.index).dropna(axis=1, how="all")
        # Of one fit on all the rows, by dataset and algorithm.
        self.seconds = wide.mul(shapes["rows"] / 1000, axis=0) + 1e-4
        terms = _terms(*shape_columns(shapes).to_numpy(float).T)
        self._is_used = terms.any(axis=1)  # A study of tables says nothing of frames.
        seconds, terms = self.seconds.to_numpy().T, terms[self._is_used]
        known = ~np.isnan(seconds)
        # Multiplicative updates for the Itakura–Saito divergence, which weighs errors as ratios.
        self._weights = np.nanmean(seconds, axis=1)[:, None] / terms.mean(axis=1) / len(terms)
        for _ in range(SWEEPS):
            fitted = self._weights @ terms
            rise = np.where(known, np.fmin(seconds / fitted, OUTLIER) / fitted, 0) @ terms.T
            self._weights *= rise / np.maximum((known / fitted) @ terms.T, 1e-300)

    def expected(self, rows: int, attributes: int, classes: int, frames: float = 0) -> pd.Series:
        """Return each algorithm's seconds for one fit on all the rows.

        The attributes of time series are their channels, and `frames` is their mean length.
        """
        shape = np.array([rows, attributes, classes, frames], float)
        return pd.Series(self._weights @ _terms(*shape)[self._is_used], self.seconds.columns)


def preparing_seconds(representation: str, rows: int, channels: int, frames: float) -> float:
    """Return the time that it takes to give series a representation, which a study does not time.

    The factors were measured on the design problems of benchmarks/series.py.
    """
    if representation == "series":
        return channels * rows * (3e-5 + 2e-8 * frames)
    return 0.02 + channels * (0.015 + rows * (2.3e-4 + 8e-7 * frames))


def shape_columns(shapes: pd.DataFrame) -> pd.DataFrame:
    """Return the rows, width, classes and frames from datasets.csv, of today or an older format."""
    width = "width" if "width" in shapes else "attributes"
    return shapes.reindex(columns=["rows", width, "classes", "frames"], fill_value=0)


def _terms(n: np.ndarray, p: np.ndarray, k: np.ndarray, f: np.ndarray) -> np.ndarray:
    # A transform of series goes with their frames, and a part of it with their channels too.
    series = [f, n * f, n * f * p]
    p = np.where(f > 0, TABLE_COLUMNS, p)
    k = np.where(k > 2, k, 1)  # Two classes need one tree or one set of weights.
    # Quadratic methods switch to approximations on a few thousand rows.
    classic = [n**0, p, k, n, n * p, n * k, n * p * k, n * np.minimum(n, 4000)]
    # The modern ones use a shrinking share of a wide table's columns.
    shrinking = [n**0.5 * p**0.5 * k, n * p**0.5, n * p**0.5 * k]
    screened = np.minimum(p, 150) * k  # Or only the best few.
    return np.array([*classic, *shrinking, n**0.5 * screened, n * screened, *series])
