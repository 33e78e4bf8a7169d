"""This section shows how the losses and the ranking change with the number of training rows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from metaselect.metalearning.ranks import DECIMALS, ranks, winners
from metaselect.report.exhibits import Exhibits
from metaselect.report.formatting import Columns, FormattedTable, tabulate
from metaselect.report.plots.learning_curves import plot_learning_curves
from metaselect.report.results import Results

FULL = np.inf  # Stands for all of a dataset's training rows, however many they are.


@dataclass(frozen=True)
class LearningCurvesSection:
    """These are the facts that learning_curves.html puts in words."""

    is_wanted: bool  # Whether the study asked for learning curves.
    leaders: list[tuple[str, int, list[str]]]  # Each size's name, its datasets and who ranks first.
    drawn: int  # The number of datasets behind the figure.


def build(results: Results, exhibits: Exhibits) -> LearningCurvesSection:
    """Write the section's figure and table, and return its facts."""
    points = results.folder.table("learning_curves", "dataset", "algorithm", "rows", "loss")
    if results.is_relative and len(points):
        points["loss"] /= points["dataset"].map(results.datasets.set_index("dataset")["scale"])
    full_rows = points.groupby("dataset")["rows"].max()
    points["size"] = points["rows"].where(points["rows"] < points["dataset"].map(full_rows), FULL)
    by_size = {
        size: own.pivot(index="dataset", columns="algorithm", values="loss").dropna(how="all")
        for size, own in points.dropna(subset="loss").groupby("size")
    }
    if len(by_size) < 2:
        by_size = {}
    mean_ranks = pd.DataFrame({size: ranks(losses).mean() for size, losses in by_size.items()})
    mean_ranks = mean_ranks.round(DECIMALS).sort_values(list(by_size)[::-1])
    exhibits.add(_ranking_table(mean_ranks, by_size))

    # Every point of a curve averages the same datasets, or its slope would mean nothing.
    shared = [name for name in full_rows.index if all(name in t.index for t in by_size.values())]
    curves = pd.DataFrame(
        {size: losses.loc[shared].mean(skipna=False) for size, losses in by_size.items()},
        index=mean_ranks.index,
    ).dropna(how="all")
    if not curves.empty:
        curves = curves.rename(columns={FULL: np.exp(np.log(full_rows[shared]).mean())})
        focus = results.config.get("focus", ())
        curves = curves.sort_index(
            key=lambda names: ~(names.isin(focus) | names.str.split("[").str[0].isin(focus)),
            kind="stable",
        )
    exhibits.draw(
        "learning_curves", not curves.empty, plot_learning_curves, curves, results.loss_name
    )
    leaders = [
        (_name(size), len(by_size[size]), list(own.index[own == own.min()]))
        for size, own in mean_ranks.items()
    ]
    return LearningCurvesSection(not points.empty, leaders, len(shared))


def _name(size: float) -> str:
    return "all rows" if size == FULL else f"{size:,.0f} rows"


def _ranking_table(mean_ranks: pd.DataFrame, by_size: dict[float, pd.DataFrame]) -> FormattedTable:
    caption = (
        "The mean rank at each number of training rows, over the datasets that are large enough, "
        "whose number is in brackets. The best is bold."
    )
    columns: Columns = {"algorithm": ("Algorithm", "")}
    columns |= {
        size: (f"{_name(size).capitalize()} ({len(losses)})", ".2f")
        for size, losses in by_size.items()
    }
    frame = mean_ranks.rename_axis("algorithm").reset_index()
    bold = np.pad(winners(mean_ranks.T).T.to_numpy(dtype=bool), ((0, 0), (1, 0)))
    table = tabulate("learning_curve_ranks", caption, frame, columns, bold)
    return replace(table, values=frame.rename(columns={size: _name(size) for size in by_size}))
