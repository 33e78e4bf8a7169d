"""Draws docs/peers.png from the record of peers.py: loss against time on the modern tables."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from common import ROOT
from peers import OURS, RECORD

LABELS = {
    "verify": "metaselect --verify",
    "budget-30": "metaselect --budget 30",
    "medium": "AutoGluon medium",
    "best_v150": "AutoGluon best_v150",
    "flaml": "FLAML",
}

if __name__ == "__main__":
    wide = (
        pd.read_csv(RECORD).query("collection == 'modern'").pivot(index="dataset", columns="tool")
    )
    ratios = np.log(wide["loss"].div(wide["loss"]["medium"], axis=0))
    figure, axes = plt.subplots(figsize=(7, 3.6), layout="constrained")
    axes.axhline(1, color="#dde2e7", zorder=0)
    for tool, label in LABELS.items():
        point = wide["seconds"][tool].mean(), np.exp(ratios[tool].mean())
        colour = "#14558f" if tool in OURS else "#5a6672"
        if (tables := ratios[tool].count()) < len(ratios):
            label += f"\n({tables} tables)"
        axes.scatter(*point, color=colour)
        axes.annotate(label, point, (0, 7), textcoords="offset points", ha="center", color=colour)
    axes.set(xscale="log", xlim=(4, 500), xlabel="Mean seconds on one core")
    axes.set(ylabel="Loss, relative to AutoGluon medium", title=f"{len(ratios)} set-aside tables")
    axes.set_xticks([5, 10, 30, 60, 240], ["5", "10", "30", "60", "240"])
    axes.margins(y=0.18)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(ROOT / "docs" / "peers.png", dpi=110)
