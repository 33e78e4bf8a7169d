"""This module draws the critical-difference diagram."""

from pathlib import Path

from metaselect.base import canvas
from metaselect.report.rank_tests import RankTests

ROW, BAR = 0.2, 0.075  # Inches down the page, per name and per bar.


def plot_critical_difference(tests: RankTests, path: Path) -> Path:
    """Plot the mean ranks on an axis, with a bar over each group that no test tells apart."""
    ranks, cliques = tests.mean_ranks, tests.cliques()
    k, on_left = len(ranks), (len(ranks) + 1) // 2
    top = 0.25 + BAR * len(cliques)
    height, margin = top + ROW * (on_left - 0.5), 0.04 * (k - 1)
    beaten = tests.beaten
    with canvas.figure(path, 5.4, height) as axes:
        for i, (name, rank) in enumerate(ranks.items()):
            left = i < on_left
            edge, y = (1 - margin, top + ROW * i) if left else (k + margin, top + ROW * (k - 1 - i))
            colour = canvas.GREY if name in beaten else canvas.BLUE
            axes.plot([rank, rank, edge], [0, y, y], color=colour, linewidth=0.8, clip_on=False)
            axes.text(
                edge + (-margin if left else margin) / 4,
                y,
                f"{canvas.label(name)} ({rank:.2f})",
                ha="right" if left else "left",
                va="center",
                color=canvas.INK if name in beaten else canvas.BLUE,
            )
        for i, (first, last) in enumerate(cliques):
            ends = [ranks.iloc[first], ranks.iloc[last]]
            axes.plot(ends, [0.12 + BAR * i] * 2, color=canvas.INK, linewidth=2.5, gid=f"bar-{i}")
        axes.set(xlim=(1 - margin, k + margin), ylim=(height, 0), yticks=[])
        axes.set_xticks(range(1, k + 1, 1 + k // 16))
        axes.xaxis.tick_top()
        axes.set_title("Mean rank (lower is better)", fontsize="medium")
        axes.spines[["left", "bottom"]].set_visible(False)
        axes.spines["top"].set(visible=True, bounds=(1, k))
        axes.grid(False)
    return path
