"""This module draws error against time."""

from pathlib import Path

import pandas as pd

from metaselect.base import canvas
from metaselect.report.plots.point_labels import label_points

QUALITIES = {"mean_norm_error": "Mean Norm_error", "mean_rank": "Mean rank"}


def plot_speed(algorithms: pd.DataFrame, quality: str, time_name: str, path: Path) -> Path:
    """Plot a point per algorithm, and shade the region that is beaten on both counts."""
    timed = algorithms.dropna(subset=["seconds", quality]).sort_values("seconds")
    front = timed[timed["efficient"]]
    with canvas.figure(path, 6.8, 4.0 if len(timed) > 10 else 2.6) as axes:
        axes.plot("seconds", quality, "o", data=timed, color=canvas.GREY)
        axes.plot("seconds", quality, "o", data=front, color=canvas.BLUE)
        canvas.log_scale(axes, "x", timed["seconds"].min() / 2, timed["seconds"].max() * 2)
        low, high = timed[quality].agg(["min", "max"])
        # One hopeless algorithm would flatten the rest.
        if low > 0 and high > 10 * low:
            canvas.log_scale(axes, "y", low / 1.3, high * 1.3)
        else:
            axes.margins(y=0.12)
        right, (bottom, top) = axes.get_xlim()[1], axes.get_ylim()
        x, y = [*front["seconds"], right], [*front[quality], low]
        axes.fill_between(x, y, top, step="post", color=canvas.BLUE, alpha=0.07, linewidth=0)
        axes.set_ylim(bottom, top)
        axes.set_xlabel(f"{time_name} (geometric mean)")
        axes.set_ylabel(QUALITIES[quality])
        order = timed.sort_values("efficient", ascending=False, kind="stable")
        label_points(axes, order[["seconds", quality]].to_numpy(), order["algorithm"], 8)
    return path
