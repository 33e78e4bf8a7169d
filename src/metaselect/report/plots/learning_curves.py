"""This module draws loss against the number of training rows."""

from pathlib import Path

import pandas as pd

from metaselect.base import canvas


def plot_learning_curves(curves: pd.DataFrame, loss_name: str, path: Path) -> Path:
    """Plot a line per algorithm. The first few have colours and names, and the rest are grey."""
    sizes, named = curves.columns.to_numpy(float), len(canvas.COLOURS)
    with canvas.figure(path, 5.6, 3.2) as axes:
        for i, (algorithm, losses) in enumerate(curves.iloc[:named].iterrows()):
            axes.plot(sizes, losses, label=algorithm, zorder=3, **canvas.series(i))
        for _, losses in curves.iloc[named:].iterrows():
            axes.plot(sizes, losses, color=canvas.GREY, linewidth=0.6, alpha=0.5)
        canvas.log_scale(axes, "x", sizes.min() / 1.15, sizes.max() * 1.15)
        axes.set_xticks(sizes, [f"{size:,.0f}" for size in sizes])
        axes.set(xlabel="Training rows", ylabel=f"Mean {loss_name}")
        canvas.legend(axes)
    return path
