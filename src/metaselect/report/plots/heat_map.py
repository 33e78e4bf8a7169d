"""This module draws Norm_error or rank by dataset and algorithm, in the page's colour bands."""

import textwrap
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from metaselect.base import canvas
from metaselect.metalearning.ranks import DECIMALS, winners
from metaselect.report.split_marks import SplitMarks

# Blue is applicable, or the better half, and orange is not. The last is for a run with no result.
COLOURS = ("#14558f", "#6aaed6", "#b3d3e8", "#e3eef7", "#fde3c8", "#fbb673", "#e8833a", "#c9ced4")
CELL = 0.17  # Inches.
FOOTNOTE_WIDTH = 90  # Characters.
RANK_SHARES = np.array([0.1, 0.25, 0.5, 0.75, 0.9])


@dataclass(frozen=True, eq=False)
class HeatMap:
    """A heat map holds a value and a colour band for each dataset and algorithm."""

    name: str  # Of its files.
    title: str
    values: pd.DataFrame
    bands: np.ndarray  # Each cell's position in `COLOURS`.
    band_names: list[str]


def of_norm_errors(norm_errors: pd.DataFrame, threshold: float) -> HeatMap:
    """Return the heat map of Norm_error, in bands around the applicability threshold."""
    edges = threshold * np.array([0.25, 0.5, 1, 2, 4])
    names = ["best", *(f"under {edge:g}" for edge in edges), f"{edges[-1]:g} or more", "no result"]
    return HeatMap("norm_error", "Norm_error", norm_errors, _bands(norm_errors, edges), names)


def of_ranks(losses: pd.DataFrame) -> HeatMap:
    """Return the heat map of ranks, in bands by the share of algorithms that did better."""
    ranks = losses.round(DECIMALS).rank(axis=1)
    shares = (ranks - 0.5).div(ranks.count(axis=1), axis=0).mask(winners(losses), 0)
    names = ["best", *(f"top {share:.0%}" for share in RANK_SHARES), "the rest", "no result"]
    return HeatMap("ranks", "Rank", ranks, _bands(shares, RANK_SHARES), names)


def plot_heat_map(heat: HeatMap, marks: SplitMarks, path: Path) -> Path:
    """Plot a heat map, with the datasets' split marks."""
    rows, columns = heat.values.shape
    with canvas.figure(path, 1.3 * CELL * columns, CELL * rows) as axes:
        axes.pcolormesh(
            np.arange(columns + 1) - 0.5,
            np.arange(rows + 1) - 0.5,
            heat.bands,
            cmap=ListedColormap(COLOURS),
            vmin=0,
            vmax=len(COLOURS),
            edgecolors="white",
            linewidth=0.5,
        )
        # Plain texts, since each tick is five artists and a study may have a thousand datasets.
        for i, name in enumerate(heat.values.index):
            axes.text(-0.7, i, canvas.label(marks.label(name)), ha="right", va="center")
        for j, name in enumerate(heat.values.columns):
            axes.text(j, -0.8, canvas.label(name), ha="center", va="bottom", rotation=90)
        if marks.footnotes:
            # The legend is the taller of the two where there are few datasets.
            below = max(rows, len(COLOURS) + 3)
            axes.text(-0.5, below, _wrapped(marks.footnotes), va="top", size="small")
        axes.invert_yaxis()
        axes.set_axis_off()
        keys = [Patch(color=colour) for colour in COLOURS]
        axes.legend(
            keys, heat.band_names, title=heat.title, loc="upper left", bbox_to_anchor=(1, 1)
        )
    return path


def _wrapped(paragraphs: list[str]) -> str:
    cleaned = (" ".join(map(canvas.label, paragraph.split())) for paragraph in paragraphs)
    return "\n".join(textwrap.fill(paragraph, FOOTNOTE_WIDTH) for paragraph in cleaned)


def _bands(behind: pd.DataFrame, edges: np.ndarray) -> np.ndarray:
    values = behind.to_numpy()
    band = np.where(values > 0, 1 + np.digitize(values, edges), 0)
    return np.where(np.isnan(values), len(COLOURS) - 1, band)
