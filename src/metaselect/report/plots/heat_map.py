"""Norm_error by dataset and algorithm, in bands that the page's own heat map shares."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from metaselect.base import canvas

# Blue is applicable and orange is not. The last is for a run with no result.
COLOURS = ("#14558f", "#6aaed6", "#b3d3e8", "#e3eef7", "#fde3c8", "#fbb673", "#e8833a", "#c9ced4")
CELL = 0.17  # Inches.


def bands(norm_errors: pd.DataFrame, threshold: float) -> np.ndarray:
    """Each cell's position in `COLOURS`."""
    values = norm_errors.to_numpy()
    band = np.where(values > 0, 1 + np.digitize(values, _edges(threshold)), 0)
    return np.where(np.isnan(values), len(COLOURS) - 1, band)


def band_names(threshold: float) -> list[str]:
    edges = _edges(threshold)
    return ["best", *(f"under {edge:g}" for edge in edges), f"{edges[-1]:g} or more", "no result"]


def plot_heat_map(norm_errors: pd.DataFrame, threshold: float, path: Path) -> Path:
    rows, columns = norm_errors.shape
    with canvas.figure(path, 1.3 * CELL * columns, CELL * rows) as axes:
        axes.pcolormesh(
            np.arange(columns + 1) - 0.5,
            np.arange(rows + 1) - 0.5,
            bands(norm_errors, threshold),
            cmap=ListedColormap(COLOURS),
            vmin=0,
            vmax=len(COLOURS),
            edgecolors="white",
            linewidth=0.5,
        )
        # Plain texts, since each tick is five artists and a study may have a thousand datasets.
        for i, name in enumerate(norm_errors.index):
            axes.text(-0.7, i, canvas.label(name), ha="right", va="center")
        for j, name in enumerate(norm_errors.columns):
            axes.text(j, -0.8, canvas.label(name), ha="center", va="bottom", rotation=90)
        axes.invert_yaxis()
        axes.set_axis_off()
        keys = [Patch(color=colour) for colour in COLOURS]
        axes.legend(
            keys, band_names(threshold), title="Norm_error", loc="upper left", bbox_to_anchor=(1, 1)
        )
    return path


def _edges(threshold: float) -> np.ndarray:
    return threshold * np.array([0.25, 0.5, 1, 2, 4])
