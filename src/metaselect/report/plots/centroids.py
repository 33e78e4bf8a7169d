"""Plot the clusters' centroids."""

from pathlib import Path

import numpy as np
import pandas as pd

from metaselect.base import canvas

MAX_MEASURES = 20


def plot_centroids(profiles: pd.DataFrame, members: pd.DataFrame, path: Path) -> Path:
    """Draw a line for each cluster, over the measures that separate the clusters most."""
    centroids = profiles.pivot(index="cluster", columns="measure", values="centroid")
    centroids = centroids[profiles["measure"].unique()]
    sizes = members["cluster"].value_counts().sort_index()
    spread = (centroids**2).mul(sizes, axis=0).sum()
    shown = centroids[spread.nlargest(MAX_MEASURES).index]
    # Measures that peak in one cluster stand together, which keeps the lines from crossing.
    shown = shown.iloc[:, np.lexsort((-shown.iloc[0], shown.to_numpy().argmax(axis=0)))]
    rows = np.arange(shown.shape[1])
    with canvas.figure(path, 5.5, 0.22 * len(rows) + 0.3) as axes:
        axes.axvline(0, color=canvas.GREY, linewidth=0.8)
        for i, (name, profile) in enumerate(shown.iterrows()):
            label = f"Cluster {name} ({sizes[name]})"
            axes.plot(profile, rows, label=label, linewidth=1, **canvas.series(i))
        canvas.name_rows(axes, shown.columns)
        axes.set_xlabel("Centroid (standardised rank; 0 is the median dataset)")
        canvas.legend(axes)
    return path
