"""This module draws the loss of blends against the time that they take."""

from pathlib import Path

import pandas as pd
from matplotlib.ticker import PercentFormatter

from metaselect.base import canvas


def plot_portfolio(blends: pd.DataFrame, loss_name: str, path: Path) -> Path:
    """Plot a line per order, with a point for each size of blend."""
    with canvas.figure(path, 5.6, 2.9) as axes:
        for i, (order, rows) in enumerate(blends.groupby("order", sort=False)):
            axes.plot(rows["time_share"], rows["relative_loss"], label=order, **canvas.series(i))
        axes.axhline(1, color=canvas.INK, linewidth=0.8, linestyle="--", label="best single")
        axes.set(xlabel="Share of the time of running everything", ylabel=f"Relative {loss_name}")
        axes.set_xlim(left=0)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        canvas.legend(axes)
    return path
