"""This module draws an algorithm's wins, ties and losses against each rival."""

from pathlib import Path

import pandas as pd

from metaselect.base import canvas
from metaselect.report.focus import unit_of

ROW = 0.2  # Inches.
OUTCOMES = {"wins": canvas.BLUE, "ties": "#c9ced4", "losses": canvas.COLOURS[1]}


def plot_focus(rivals: pd.DataFrame, path: Path) -> Path:
    """Plot a bar per row of focus.csv, with the verdict beside it where there is one."""
    rows, single = range(len(rivals)), rivals["algorithm"].nunique() == 1
    with canvas.figure(path, 4.8, ROW * len(rivals) + 0.1) as axes:
        ends = rivals[list(OUTCOMES)].cumsum(axis=1)
        for outcome, colour in OUTCOMES.items():
            counts = rivals[outcome]
            axes.barh(rows, counts, left=ends[outcome] - counts, color=colour, label=outcome)
        margin = axes.get_yaxis_transform()
        for row, rival in zip(rows, rivals.itertuples(), strict=True):
            if rival.verdict != "undecided":
                axes.text(1.02, row, rival.verdict, va="center", transform=margin)
        names = rivals["against"] if single else rivals["algorithm"] + " vs " + rivals["against"]
        canvas.name_rows(axes, names)
        axes.set(xlabel=unit_of(rivals).capitalize(), xlim=(0, rivals[unit_of(rivals)].max()))
        axes.locator_params(axis="x", integer=True)
        axes.grid(False)
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
    return path
