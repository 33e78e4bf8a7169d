import json
from dataclasses import replace
from math import comb

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from metaselect.metalearning.clusters.analysis import write_clusters
from metaselect.metalearning.clusters.association import algorithms_by_cluster, best_j
from metaselect.metalearning.clusters.learner import NearestCluster
from metaselect.metalearning.clusters.settings import ClusterSettings
from metaselect.metalearning.ranks import holm, ranks
from metaselect.metalearning.table import MetaTable
from metaselect.tables import read_csv


def meta_table(features, losses):
    names = pd.Index([f"d{i}" for i in range(len(losses))], name="dataset")
    features = pd.DataFrame(features, names, dtype=float).add_prefix("m")
    losses = pd.DataFrame(losses, names, dtype=float).add_prefix("a")
    return MetaTable(features, losses, losses.sub(losses.min(axis=1), axis=0), names.to_series())


def planted(sizes=(10, 8, 6), seed=0):
    """Groups of datasets, each with its own profile of measures and its own winner."""
    rng = np.random.default_rng(seed)
    group = np.repeat(np.arange(len(sizes)), sizes)
    marks = np.eye(len(sizes))[group]
    features = np.exp(
        np.repeat(marks, 6, axis=1) * 9 + rng.normal(size=(len(group), 6 * len(sizes)))
    )
    return meta_table(features, 0.3 - 0.2 * marks + 0.05 * rng.random(marks.shape)), group


def run(table, folder, **settings):
    written = write_clusters(table, ClusterSettings(**settings), 0, folder)
    assert set(written) == {path for path in folder.rglob("*") if path.is_file()}
    return json.loads((folder / "clusters.json").read_text())


def test_planted_clusters_and_their_winners_are_found(tmp_path):
    table, group = planted()
    summary = run(table, tmp_path)
    assert (summary["k"], summary["best_j"], summary["best_j_p_value"]) == (3, 1, 0.001)
    assert read_csv(tmp_path / "clusters.csv")["cluster"].tolist() == list(group + 1)
    indices = read_csv(tmp_path / "cluster_indices.csv").set_index("k")
    assert indices.index.tolist() == [2, 3, 4, 5]
    assert indices["davies_bouldin"].idxmin() == indices["chosen"].idxmax() == 3
    found = read_csv(tmp_path / "cluster_algorithms.csv").query("p_adjusted < 0.05")
    assert found[["cluster", "algorithm"]].to_numpy().tolist() == [[1, "a0"], [2, "a1"], [3, "a2"]]
    assert found["p_value"].iloc[0] == pytest.approx(1 / comb(24, 10))
    assert found["p_adjusted"].iloc[0] == pytest.approx(9 / comb(24, 10))


def test_winners_unrelated_to_the_clusters_are_not_reported(tmp_path):
    table, _ = planted()
    noise = meta_table(table.features.to_numpy(), np.random.default_rng(1).random((24, 3)))
    assert run(noise, tmp_path)["best_j_p_value"] > 0.05
    assert read_csv(tmp_path / "cluster_algorithms.csv")["p_adjusted"].min() > 0.05


@pytest.mark.parametrize("datasets", [0, 1, 3])
def test_too_few_datasets_are_named_and_leave_no_stale_file(tmp_path, datasets):
    table, _ = planted()
    run(table, tmp_path)
    summary = run(table.take(np.arange(datasets)), tmp_path)
    assert summary["k"] is None
    assert f"{datasets} with results, and 4 are needed" in summary["note"]
    assert len(read_csv(tmp_path / "clusters.csv")) == datasets


def test_datasets_that_look_alike_are_not_clustered(tmp_path):
    table = meta_table(np.tile([1, np.nan], (6, 1)), np.eye(6))
    assert "differ" in run(table, tmp_path)["note"]


def test_missing_runs_and_undefined_measures_still_cluster(tmp_path):
    table, _ = planted()
    table.features.iloc[::5, ::4] = np.nan
    table.features["never"] = np.nan
    table.losses.iloc[:10, 2] = np.nan
    assert run(table, tmp_path)["k"] == 3
    row = read_csv(tmp_path / "cluster_algorithms.csv").set_index(["cluster", "algorithm"])
    assert row.loc[(1, "a2"), "runs"] == 0
    assert row.loc[(1, "a2"), ["mean_rank", "p_value"]].isna().all()
    assert row.loc[(3, "a2"), "p_value"] == pytest.approx(1 / comb(14, 6))


def test_a_tie_is_a_win_for_each():
    table = meta_table(np.eye(2), [[0.1 + 0.2, 0.3, 0.5], [0.4, 0.3, 0.5]])
    rows = algorithms_by_cluster(table, np.array([1, 1]))
    assert rows["wins"].tolist() == [1, 2, 0]
    assert rows["mean_rank"].tolist() == [1.75, 1.25, 3]


def test_best_j_matches_a_worked_example():
    wins = np.eye(2)[[0, 0, 0, 1, 1]]
    assert best_j(np.array([0, 0, 1, 1, 1]), wins) == pytest.approx(0.6 * 2 / 3 + 0.4 * 2 / 3)


def test_holm_matches_a_worked_example():
    assert holm(np.array([0.04, 0.01, 0.03, 0.6])) == pytest.approx([0.09, 0.04, 0.09, 0.6])


@given(st.lists(st.sampled_from([0.1, 0.2, 0.3, np.nan]), min_size=1, max_size=8))
def test_missing_runs_leave_the_mean_rank_in_the_middle(row):
    row = [0.2, *row]
    assert ranks(pd.DataFrame([row])).iloc[0].mean() == pytest.approx((len(row) + 1) / 2)


def test_the_learner_picks_the_winner_of_an_unseen_dataset():
    unseen, group = planted(seed=1)
    scores = NearestCluster().fit(planted()[0]).predict(unseen.features)
    assert scores.index.equals(unseen.features.index)
    assert scores.to_numpy().argmin(axis=1).tolist() == list(group)


@given(st.integers(2, 9), st.integers(0, 3), st.integers(0, 1000))
def test_the_learner_scores_every_algorithm_and_puts_one_that_never_ran_last(n, measures, seed):
    rng = np.random.default_rng(seed)
    losses = rng.choice([0.1, 0.2, np.nan], (n, 3))
    losses[:, 0], losses[:, 2] = 0.15, np.nan
    table = meta_table(rng.choice([0, 1, np.nan], (n, measures)), losses)
    scores = NearestCluster().fit(table).predict(table.features)
    assert scores.notna().all(axis=None)
    assert (scores["a2"] > scores["a0"]).all()


def test_the_units_of_a_measure_do_not_matter(tmp_path):
    table, _ = planted(seed=2)
    run(table, tmp_path / "a")
    run(replace(table, features=np.log(table.features) * np.arange(1, 19)), tmp_path / "b")
    assert (tmp_path / "a/clusters.csv").read_text() == (tmp_path / "b/clusters.csv").read_text()


def test_an_empty_range_of_k_is_refused():
    with pytest.raises(ValidationError, match="above max_k"):
        ClusterSettings(min_k=6)
