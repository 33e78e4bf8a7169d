"""Test how the clusters relate to the algorithms that win on their datasets."""

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from metaselect.metalearning.ranks import holm, ranks, winners
from metaselect.metalearning.table import MetaTable

SHUFFLES = 999


def algorithms_by_cluster(table: MetaTable, labels: np.ndarray) -> pd.DataFrame:
    """Return a row per cluster and algorithm, with a test of whether it wins unusually often.

    An algorithm wins on a dataset if none has a lower loss. A hypergeometric test compares its wins
    in the cluster with those on all the datasets where it ran. Holm's correction covers every
    cluster and every algorithm that wins anywhere.
    """
    per_cluster = {
        "runs": table.losses.groupby(labels).count(),
        "mean_rank": ranks(table.losses).groupby(labels).mean(),
        "mean_norm_error": table.norm_errors.groupby(labels).mean(),
        "wins": winners(table.losses).groupby(labels).sum(),
    }
    rows = pd.DataFrame({name: part.stack() for name, part in per_cluster.items()})
    rows = rows.rename_axis(["cluster", "algorithm"]).reset_index()
    # An algorithm's population is the datasets on which it ran.
    overall = rows.groupby("algorithm")[["runs", "wins"]].transform("sum")
    rows["expected_wins"] = rows["runs"] * overall["wins"] / overall["runs"]
    tested = (overall["wins"] > 0) & (rows["runs"] > 0)
    tail = hypergeom.sf(rows["wins"] - 1, overall["runs"], overall["wins"], rows["runs"])
    rows["p_value"] = np.where(tested, tail, np.nan)
    rows["p_adjusted"] = pd.Series(holm(tail[tested]), rows.index[tested])
    return rows


def best_j(labels: np.ndarray, wins: np.ndarray) -> float:
    """Return the weighted best-J score, which is 1 when clusters and winners coincide.

    The score is Σ (nᵢ/N) Jᵢ, where nᵢ counts algorithm i's wins, N counts all wins, and Jᵢ is the
    best Jaccard index of the datasets that i wins with any cluster.

    `wins` has a row per dataset and a column per algorithm. A tied dataset counts for each winner.
    """
    members = (labels == np.unique(labels)[:, None]).astype(float)
    shared, won = members @ wins, wins.sum(axis=0)
    jaccard = shared / (members.sum(axis=1, keepdims=True) + won - shared)
    return float(np.average(jaccard.max(axis=0), weights=won))


def agreement(labels: np.ndarray, losses: pd.DataFrame, seed: int) -> dict[str, float]:
    """Return the weighted best-J score, its mean over shuffled clusters, and its p-value."""
    wins = winners(losses).to_numpy(dtype=float)
    rng = np.random.default_rng(seed)
    score = best_j(labels, wins)
    shuffled = np.array([best_j(rng.permutation(labels), wins) for _ in range(SHUFFLES)])
    return {
        "best_j": score,
        "best_j_by_chance": float(shuffled.mean()),
        "best_j_p_value": float((1 + np.sum(shuffled >= score - 1e-12)) / (1 + SHUFFLES)),
    }
