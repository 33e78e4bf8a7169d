"""Channels that are constant within each series, such as a machine's name, as a table's columns."""

import numpy as np
import pandas as pd


def constant_channels(X: pd.DataFrame) -> list[str]:
    """Return the names of the channels in which no series has two different values."""
    return [
        name
        for name, channel in X.items()
        if all((known == known[:1]).all() for known in map(_known, channel))
    ]


def as_attributes(X: pd.DataFrame) -> pd.DataFrame:
    """Return the first known value of each series in each channel, as in a typed table."""
    columns = {}
    for name, channel in X.items():
        firsts = pd.Series([next(iter(_known(frames)), np.nan) for frames in channel], X.index)
        columns[name] = (
            firsts if firsts.dtype.kind == "f" else firsts.astype(str).astype("category")
        )
    return pd.DataFrame(columns, X.index)


def levels_and_spreads(X: pd.DataFrame) -> np.ndarray:
    """Return a row per series, with the mean and the standard deviation of each numeric channel."""
    numeric = X.loc[:, [frames.dtype.kind == "f" for frames in X.iloc[0]]].to_numpy()
    summaries = np.full((*numeric.shape, 2), np.nan)
    for place, frames in np.ndenumerate(numeric):
        if len(known := _known(frames)):
            summaries[place] = known.mean(), known.std()
    return summaries.reshape(len(X), -1)


def _known(frames: np.ndarray) -> np.ndarray:
    return frames[~np.isnan(frames) if frames.dtype.kind == "f" else frames != ""]
