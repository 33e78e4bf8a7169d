"""This module draws how well the meta-learners do, and which measures they depend on."""

from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from metaselect.base import canvas
from metaselect.metalearning.settings import ORACLE, SINGLE_BEST

ROW = 0.25  # Inches.


def plot_meta_learners(learners: pd.DataFrame, by_gain: bool, path: Path) -> Path:
    """Plot each learner's share of cross-validation's gain, or else of the gap to the oracle."""
    figure, goal, label = (
        ("gain_share", "cross-validation", "cross-validation's gain")
        if by_gain
        else ("gap_closed", "oracle", "the gap closed")
    )
    shares, low, high = (learners[f"{figure}{end}"] for end in ("", "_low", "_high"))
    with canvas.figure(path, 5.6, ROW * len(learners) + 0.1) as axes:
        _intervals(axes, learners["meta_learner"], shares, low, high)
        for share, name in ((0, "single best"), (1, goal)):
            axes.axvline(share, color=canvas.INK, linewidth=0.8)
            axes.text(share, -0.65, name, ha="center", va="bottom")
        for row, cost in enumerate(learners["cost_share"] if by_gain else ()):
            if pd.notna(cost):
                margin = axes.get_yaxis_transform()
                axes.text(1.02, row, f"{cost:.1%} of its cost", va="center", transform=margin)
        # An interval can be of any length, and one long tail would squeeze the rest.
        left = min(shares.min(), max(-1, low.fillna(0).min()), 0)
        right = max(shares.max(), min(2, high.fillna(1).max()), 1)
        axes.set_xlim(left - 0.05 * (right - left), right + 0.05 * (right - left))
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.set_xlabel(f"Share of {label} (higher is better)")
    return path


def plot_budget(curves: pd.DataFrame, named: list[str], path: Path) -> Path:
    """Plot each learner's curve against the budget. Those not `named` are drawn faintly."""
    regrets = curves.pivot(index="budget_share", columns="meta_learner", values="regret")
    with canvas.figure(path, 5.6, 2.9) as axes:
        for name in regrets.columns.difference([*named, ORACLE, SINGLE_BEST]):
            axes.plot(regrets[name], color=canvas.GREY, linewidth=0.8, alpha=0.4)
        for i, name in enumerate(named):
            axes.plot(regrets[name], label=name, **canvas.series(i))
        axes.plot(regrets[SINGLE_BEST], "--", color=canvas.INK, label=SINGLE_BEST)
        unit = "time of trying everything" if curves["seconds"].notna().any() else "algorithms"
        axes.set(xlabel=f"Budget, as a share of the {unit}", ylabel="Mean regret", xlim=(0, 1))
        axes.set_ylim(bottom=0)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        canvas.legend(axes)
    return path


def plot_importance(measures: pd.DataFrame, path: Path) -> Path:
    """Plot each measure's importance, with its interval."""
    values, margins = measures["importance"], measures["margin"]
    with canvas.figure(path, 5.0, ROW * len(measures) + 0.1) as axes:
        _intervals(axes, measures["measure"], values, values - margins, values + margins)
        axes.axvline(0, color=canvas.INK, linewidth=0.8)
        axes.locator_params(axis="x", nbins=6)
        axes.set_xlabel("Rank correlation lost when the measure is shuffled")
    return path


def _intervals(
    axes: Axes, names: pd.Series, values: pd.Series, low: pd.Series, high: pd.Series
) -> None:
    """Draw a dot and a line for each name, in blue where the whole line is above zero."""
    colours = [canvas.BLUE if bound > 0 else canvas.GREY for bound in low]
    rows = range(len(names))
    axes.hlines(rows, low, high, colors=colours, linewidth=1.6)
    axes.scatter(values, rows, c=colours, s=28, zorder=3)
    canvas.name_rows(axes, names)
