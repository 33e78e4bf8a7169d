"""This section shows the order in which algorithms add most to a blend, and what it is worth."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from metaselect.report.exhibits import Exhibits
from metaselect.report.formatting import Columns, significant_digits, tabulate
from metaselect.report.plots.portfolio import plot_portfolio
from metaselect.report.results import Results

SMALL_BLEND = 4  # The size of blend that the text speaks of.


@dataclass(frozen=True)
class PortfolioSection:
    """These are the facts that portfolio.html puts in words."""

    order: list[str]
    few: dict[str, Any] | None  # A small blend in the fixed order.
    every: dict[str, Any] | None  # The blend of all the algorithms.


def build(results: Results, exhibits: Exhibits) -> PortfolioSection:
    """Write the section's figure and tables, and return its facts."""
    order = results.folder.table("portfolio", "algorithm")
    blends = _means(results.folder.table("portfolio_evaluation"))
    fixed, every = (blends[blends["order"] == kind] for kind in ("fixed", "all"))
    exhibits.draw("portfolio", len(fixed) > 1, plot_portfolio, blends)

    caption = (
        "The fixed order. Gain is the mean relative fall in the blend's Brier score when the "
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
        "Held-out blends: geometric means of log-loss, relative to the best single algorithm's."
    )
    columns = {
        "order": ("Order", ""),
        "members": ("Algorithms", ".0f"),
        "relative_log_loss": ("Relative log-loss", ".3f"),
        "time_share": ("Share of the time", ".0%"),
    }
    exhibits.add(tabulate("portfolio_blends", caption, blends, columns))
    return PortfolioSection(
        list(order["algorithm"]), _last(fixed[fixed["members"] <= SMALL_BLEND]), _last(every)
    )


def _means(blends: pd.DataFrame) -> pd.DataFrame:
    """Return the means over the datasets, by order and size of blend."""
    keys, figures = ["order", "members"], ["relative_log_loss", "time_share"]
    if blends.empty:
        return pd.DataFrame(columns=keys + figures)
    is_all = blends["order"] == "all"
    # Where some runs failed, "all" is of fewer algorithms.
    blends = blends.assign(members=blends["members"].mask(is_all, blends["members"][is_all].max()))
    logs = blends.assign(relative_log_loss=np.log(blends["relative_log_loss"]))
    means = logs.groupby(keys, as_index=False, sort=False)[figures].mean()
    return means.assign(relative_log_loss=np.exp(means["relative_log_loss"]))


def _last(rows: pd.DataFrame) -> dict[str, Any] | None:
    return rows.iloc[-1].to_dict() if len(rows) else None
