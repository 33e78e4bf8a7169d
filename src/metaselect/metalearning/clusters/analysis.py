"""Cluster a study's datasets and write the results.

Each measure becomes its standardised rank among the datasets, and k-means runs from `RESTARTS`
seeded starts for each k. Datasets without any result are left out.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from metaselect.base.files import write_text
from metaselect.metalearning.clusters.kmeans import MIN_PER_CLUSTER, Clustering, cluster
from metaselect.metalearning.clusters.settings import ClusterSettings
from metaselect.metalearning.scaling import RankScaler
from metaselect.metalearning.table import MetaTable
from metaselect.tables import write_csv

FORMAT = 1
RESTARTS = 50
ASSIGNMENTS, SUMMARY = "clusters.csv", "clusters.json"
INDICES, CENTROIDS = "cluster_indices.csv", "cluster_centroids.csv"
ALGORITHMS = "cluster_algorithms.csv"


def write_clusters(
    table: MetaTable, settings: ClusterSettings, seed: int, folder: Path
) -> list[Path]:
    """Cluster the datasets by their meta-features, and return the files that were written."""
    table = table.with_results()
    scaler = RankScaler().fit(table.features)
    points = scaler.transform(table.features)
    found = cluster(points, settings.min_k, settings.max_k, RESTARTS, seed)
    summary: dict[str, Any] = {"format": FORMAT, "datasets": len(points), "k": None}
    assignments = pd.DataFrame(
        {
            "dataset": table.losses.index,
            "cluster": None,
            "distance": None,
            **_principal_components(points),
        }
    )
    if found.indices:
        from metaselect.metalearning.clusters.association import agreement

        assignments["cluster"] = found.labels + 1
        assignments["distance"] = found.distances(points).min(axis=1)
        summary |= {"k": len(found.centroids), **agreement(found.labels, table.losses, seed)}
        written = _write_details(table, found, scaler.columns_, folder)
    else:
        summary["note"] = _skip_reason(table, settings.min_k)
        written = []
        for name in (INDICES, CENTROIDS, ALGORITHMS):
            (folder / name).unlink(missing_ok=True)
    return [
        write_csv(assignments, folder / ASSIGNMENTS),
        write_text(folder / SUMMARY, json.dumps(summary, indent=2) + "\n"),
        *written,
    ]


def _write_details(
    table: MetaTable, found: Clustering, measures: pd.Index, folder: Path
) -> list[Path]:
    from metaselect.metalearning.clusters.association import algorithms_by_cluster

    numbers = found.labels + 1
    sizes = pd.Series(numbers).value_counts().sort_index()
    indices = pd.DataFrame(found.indices.items(), columns=["k", "davies_bouldin"])
    indices["chosen"] = indices["k"] == len(sizes)
    centroids = pd.DataFrame(found.centroids, sizes.index, measures)
    medians = table.features[measures].groupby(numbers).median()
    profiles = pd.DataFrame({"centroid": centroids.stack(), "median": medians.stack()})
    return [
        write_csv(indices, folder / INDICES),
        write_csv(profiles.rename_axis(["cluster", "measure"]).reset_index(), folder / CENTROIDS),
        write_csv(algorithms_by_cluster(table, numbers), folder / ALGORITHMS),
    ]


def _principal_components(points: np.ndarray) -> dict[str, np.ndarray]:
    """Return the first two principal components, with zeros where the points span fewer."""
    scores = np.zeros((len(points), 2))
    if points.size:
        left, singular, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
        scores[:, : len(singular)] = (left * singular)[:, :2]
        # A component's sign is arbitrary, and differs between linear algebra libraries.
        scores *= np.sign(scores[np.abs(scores).round(9).argmax(axis=0), [0, 1]])
    return dict(zip(("map_x", "map_y"), scores.round(9).T, strict=True))


def _skip_reason(table: MetaTable, min_k: int) -> str:
    datasets, needed = len(table.losses), MIN_PER_CLUSTER * min_k
    if datasets < needed:
        return f"Too few datasets to cluster: {datasets} with results, and {needed} are needed."
    if table.features.columns.empty:
        return "There are no meta-features by which to cluster the datasets."
    return f"Too few datasets differ in their meta-features to form {min_k} clusters."
