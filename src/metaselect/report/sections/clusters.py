"""This section shows the map of the datasets, their clusters, and what wins in each."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from metaselect.base import canvas
from metaselect.report.exhibits import Exhibits
from metaselect.report.formatting import Columns, FormattedTable, p_value, tabulate
from metaselect.report.plots.centroids import plot_centroids
from metaselect.report.plots.dataset_map import plot_dataset_map
from metaselect.report.rank_tests import SIGNIFICANCE_LEVEL
from metaselect.report.results import Results

SHOWN = 3  # Algorithms, and measures at each extreme, that describe a cluster.


@dataclass(frozen=True)
class Cluster:
    """A cluster is described by its datasets, its extreme measures and its best algorithms."""

    number: int
    colour: str
    datasets: list[str]  # The most typical first.
    high: list[str]
    low: list[str]
    best: list[dict[str, Any]]


@dataclass(frozen=True)
class ClustersSection:
    """These are the facts that clusters.html puts in words."""

    summary: dict[str, Any]  # As in clusters.json.
    groups: list[Cluster]
    indices: list[dict[str, Any]]
    favoured: list[dict[str, Any]]  # The winners that are over-represented in a cluster.


def build(results: Results, exhibits: Exhibits) -> ClustersSection:
    """Write the section's figures and table, and return its facts."""
    members = results.folder.table("clusters", "cluster", "map_x")
    exhibits.draw("dataset_map", members["map_x"].nunique() > 2, plot_dataset_map, members)
    rows = results.folder.table("cluster_algorithms", "cluster", "mean_rank", "p_adjusted")
    rows = rows.dropna(subset="mean_rank").sort_values(["cluster", "mean_rank"])
    exhibits.add(_algorithm_table(rows))
    centroids = results.folder.table("cluster_centroids")
    groups = [
        _describe(i, own, centroids[centroids["cluster"] == n], rows[rows["cluster"] == n])
        for i, (n, own) in enumerate(members.groupby("cluster"))
    ]
    exhibits.draw("cluster_centroids", bool(groups), plot_centroids, centroids, members)
    indices = results.folder.table("cluster_indices").to_dict("records")
    favoured = rows[rows["p_adjusted"] < SIGNIFICANCE_LEVEL].to_dict("records")
    return ClustersSection(results.folder.record("clusters"), groups, indices, favoured)


def _describe(i: int, members: pd.DataFrame, centroid: pd.DataFrame, rows: pd.DataFrame) -> Cluster:
    profile = centroid.set_index("measure")["centroid"]
    return Cluster(
        number=i + 1,
        colour=canvas.series(i)["color"],
        datasets=list(members.sort_values("distance")["dataset"]),
        high=list(profile[profile > 0].nlargest(SHOWN).index),
        low=list(profile[profile < 0].nsmallest(SHOWN).index),
        best=rows.head(SHOWN).to_dict("records"),
    )


def _algorithm_table(rows: pd.DataFrame) -> FormattedTable:
    caption = (
        "Mean rank and Norm_error in each cluster, and the hypergeometric chance of at least "
        "that many wins, with Holm's correction."
    )
    columns: Columns = {
        "algorithm": ("Algorithm", ""),
        "cluster": ("Cluster", ".0f"),
        "runs": ("Runs", ".0f"),
        "mean_rank": ("Rank", ".2f"),
        "mean_norm_error": ("Norm_error", ".2f"),
        "wins": ("Wins", ".0f"),
        "expected_wins": ("Expected", ".1f"),
        "p_adjusted": ("Corrected p", p_value),
    }
    return tabulate("clusters", caption, rows, columns)
