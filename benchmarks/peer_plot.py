"""Draws docs/peers.png from the benchmarks' records: loss against time, for each kind of data."""

import matplotlib.pyplot as plt
import pandas as pd
import peers
import series
import text
from common import ROOT
from matplotlib.ticker import NullLocator

LABELS = {
    "medium": "AutoGluon medium",
    "gbm": "LightGBM",
    "AutoGluon 1.4 (best, 4h)": "AutoGluon best,\n8 cores",
    "REALMLP_GPU (tuned + ensemble)": "RealMLP, GPU",
    "TABICLV2 (default)": "TabICL, GPU",
    "svm": "TF-IDF and SVM",
    "aeon": "aeon's MultiRocket-Hydra",
}
LABELLED_BELOW = "AutoGluon 1.4 (best, 4h)", "TABICLV2 (default)", "aeon"
OURS, THEIRS = "#14558f", "#5a6672"


def of_tables(collection, reference):
    """Return each tool's mean seconds and its median loss over the reference's.

    One table can rule a mean of such ratios.
    """
    loss, seconds = peers.losses_and_seconds(peers.RECORD, collection)
    ratios = loss.div(loss[reference], axis=0).median()
    return {tool: (seconds[tool].mean(), ratios[tool]) for tool in loss if "@" not in tool}


def of_text():
    found = pd.read_csv(text.RECORD)
    return {
        "verify": (found["seconds"].mean(), found["ratio"].median()),
        "svm": (found["peer_seconds"].mean(), 1),
    }


def of_series():
    """Return the means' ratios, since a problem's error is often zero."""
    found = pd.read_csv(series.RECORD)
    found = found[found["dataset"].isin(series.set_aside(sorted({*found["dataset"]})))]
    means = found.groupby("tool")[["seconds", "error"]].mean()
    return {
        tool: (row.seconds, row.error / means["error"]["aeon"]) for tool, row in means.iterrows()
    }


def draw(axes, title, points):
    axes.axhline(1, color="#dde2e7", zorder=0)
    ours = sorted(point for tool, point in points.items() if tool not in LABELS)
    axes.plot(*zip(*ours, strict=True), color=OURS)
    for tool, point in points.items():
        colour = THEIRS if tool in LABELS else OURS
        label = LABELS.get(tool, "--" + tool.replace("-", " "))
        is_above = (tool in LABELS or point[1] > 1) and tool not in LABELLED_BELOW
        offset, side = ((0, 6), "bottom") if is_above else ((0, -6), "top")
        axes.scatter(*point, color=colour)
        axes.annotate(
            label, point, offset, textcoords="offset points", ha="center", va=side, color=colour
        )
    axes.set(xscale="log", title=title, ylim=(0.85, 1.04), yticks=(0.85, 0.9, 0.95, 1))
    axes.margins(x=0.4)
    low, high = axes.get_xlim()
    ticks = (1, 10, 100, 1000, 10_000) if high > 1000 else (1, 2, 5, 10, 20, 50, 100)
    ticks = [tick for tick in ticks if low < tick < high]
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.spines[["top", "right"]].set_visible(False)


if __name__ == "__main__":
    plt.rcParams["font.size"] = 9
    panels = {
        "Classes, on TabArena's scale": of_tables("tabarena", "gbm"),
        "Classes": of_tables("modern", "medium"),
        "Numbers": of_tables("regression", "medium"),
        "Text": of_text(),
        "Time series": of_series(),
    }
    arena, classes, numbers, words, frames = panels
    layout = [[arena] * 3 + [classes] * 3, [numbers] * 2 + [words] * 2 + [frames] * 2]
    figure, axes = plt.subplot_mosaic(layout, figsize=(9, 5.6), layout="constrained")
    for title, points in panels.items():
        draw(axes[title], title, points)
    figure.supxlabel("Mean seconds, on one core unless stated. metaselect is in blue.", size=9)
    figure.supylabel("Median loss over that of the peer on the line (mean for series)", size=9)
    figure.savefig(ROOT / "docs" / "peers.png", dpi=100)
