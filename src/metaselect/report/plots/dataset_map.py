"""This module draws the map of the datasets."""

from pathlib import Path

import pandas as pd

from metaselect.base import canvas
from metaselect.report.plots.point_labels import label_points

MAX_NAMES = 45


def plot_dataset_map(clusters: pd.DataFrame, path: Path) -> Path:
    """Plot the datasets on the first two principal components of their meta-features."""
    points = clusters[["map_x", "map_y"]].to_numpy()
    with canvas.figure(path, 6.4, 4.4 if len(points) > 12 else 2.6) as axes:
        for i, (number, members) in enumerate(clusters.groupby("cluster", dropna=False)):
            name = f"Cluster {number} ({len(members)})"
            axes.plot(members["map_x"], members["map_y"], ls="", label=name, **canvas.series(i))
        axes.margins(0.12)
        axes.set(xlabel="First principal component", ylabel="Second principal component")
        if clusters["cluster"].notna().any():
            canvas.legend(axes)
        # The outermost come first: they have room, and a reader asks about them.
        order = (-(points**2).sum(axis=1)).argsort(kind="stable")
        names = clusters["dataset"].iloc[order[:MAX_NAMES]]
        label_points(axes, points[order], names, reach=6 if len(points) <= MAX_NAMES else 1)
    return path
