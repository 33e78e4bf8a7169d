"""This section shows the order in which algorithms add most to a blend, and what it is worth."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from metaselect.portfolio.simulation import BLEND_LOSS_COLUMNS
from metaselect.report.exhibits import Exhibits
from metaselect.report.formatting import Columns, significant_digits, tabulate
from metaselect.report.plots.portfolio import plot_portfolio
from metaselect.report.results import Results

SMALL_BLEND = 4  # The size of blend that the text speaks of.
# By task: the score by which algorithms are ordered, and the loss by which blends are judged.
LOSS_NAMES = {
    "classification": ("Brier score", "log-loss"),
    "regression": ("squared error", "squared error"),
}


@dataclass(frozen=True)
class PortfolioSection:
    """These are the facts that portfolio.html puts in words."""

    order: list[str]
    loss_name: str  # Of the loss by which blends are judged.
    few: dict[str, Any] | None  # A small blend in the fixed order.
    every: dict[str, Any] | None  # The blend of all the algorithms.


def build(results: Results, exhibits: Exhibits) -> PortfolioSection:
    """Write the section's figure and tables, and return its facts."""
    order = results.folder.table("portfolio", "algorithm")
    score, loss_name = LOSS_NAMES[results.folder.task]
    column = BLEND_LOSS_COLUMNS[results.folder.task]
    blends = _means(
        results.folder.table("portfolio_evaluation").rename(columns={column: "relative_loss"})
    )
    fixed, every = (blends[blends["order"] == kind] for kind in ("fixed", "all"))
    exhibits.draw("portfolio", len(fixed) > 1, plot_portfolio, blends, loss_name)

    caption = (
        f"The fixed order. Gain is the mean relative fall in the blend's {score} when the "
        "algorithm joins those above it, and Seconds a typical fit."
    )
    columns: Columns = {
        "position": ("Place", ".0f"),
        "algorithm": ("Algorithm", ""),
        "gain": ("Gain", ".1%"),
        "seconds": ("Seconds", significant_digits),
    }
    exhibits.add(tabulate("portfolio", caption, order, columns))
    caption = (
        f"Held-out blends: geometric means of {loss_name}, relative to the best single algorithm's."
    )
    columns = {
        "order": ("Order", ""),
        "members": ("Algorithms", ".0f"),
        column: (f"Relative {loss_name}", ".3f"),
        "time_share": ("Share of the time", ".0%"),
    }
    exhibits.add(
        tabulate(
            "portfolio_blends", caption, blends.rename(columns={"relative_loss": column}), columns
        )
    )
    return PortfolioSection(
        list(order["algorithm"]),
        loss_name,
        _last(fixed[fixed["members"] <= SMALL_BLEND]),
        _last(every),
    )


def _means(blends: pd.DataFrame) -> pd.DataFrame:
    """Return the means over the datasets, by order and size of blend."""
    keys, figures = ["order", "members"], ["relative_loss", "time_share"]
    if blends.empty:
        return pd.DataFrame(columns=keys + figures)
    is_all = blends["order"] == "all"
    # Where some runs failed, "all" is of fewer algorithms.
    blends = blends.assign(members=blends["members"].mask(is_all, blends["members"][is_all].max()))
    logs = blends.assign(relative_loss=np.log(blends["relative_loss"]))
    means = logs.groupby(keys, as_index=False, sort=False)[figures].mean()
    return means.assign(relative_loss=np.exp(means["relative_loss"]))


def _last(rows: pd.DataFrame) -> dict[str, Any] | None:
    return rows.iloc[-1].to_dict() if len(rows) else None
