"""The attribute-weighting study, through the workflow, on the corpus's copies of its data.

python benchmarks/weighting_study.py FOLDER [--scoring error]

No peer is needed. FOLDER becomes a study folder; a second run there reuses its results.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import yaml
from common import DATA, ROOT

from metaselect.metalearning.clusters.analysis import RESTARTS
from metaselect.metalearning.clusters.kmeans import cluster
from metaselect.metalearning.scaling import RankScaler
from metaselect.metalearning.table import read_results
from metaselect.report.rank_tests import compare
from metaselect.study.project import create_study
from metaselect.tables import read_csv

PLAIN = "NaiveBayes"
CORPUS_NAMES = {"kropt": "kr-vs-k", "bridges": "bridges-version1"}


def local_config(scoring):
    """The shipped config, with each OpenML dataset swapped for the corpus's file."""
    config = yaml.safe_load((ROOT / "config" / "weighting.yaml").read_text(encoding="utf-8"))
    sheet = pd.read_csv(DATA / "corpus" / "datasets.tsv", sep="\t", index_col="name").fillna("")
    listed = [entry.get("name") or entry["expect"]["name"] for entry in config["datasets"]]
    names = [CORPUS_NAMES.get(name, name) for name in listed]
    print("Not in the corpus:", *(name for name in names if name not in sheet.index))
    config["datasets"] = [
        {
            "name": name,
            "path": str((DATA / "corpus" / row["path"]).resolve()),
            "target": row["target"],
            "ignore": [column for column in row["ignore"].split(";") if column],
            "family": row["family"],
        }
        for name, row in sheet[sheet.index.isin(names)].iterrows()
    ]
    if scoring != "log_loss":
        config["algorithms"] = [rescored(name, scoring) for name in config["algorithms"]]
    return config | {"results": f"results/{scoring}"}


def rescored(name, scoring):
    return name if name == PLAIN else {"name": name, "params": {"scoring": scoring}}


def show(title, table):
    print(f"\n{title}\n{table.round(4).to_string()}")


def k_by_seed(features):
    points = RankScaler().fit(features).transform(features)
    found = [len(cluster(points, 2, 5, RESTARTS, seed).centroids) for seed in range(10)]
    return pd.Series(found).value_counts()


def answer(results):
    table = read_results(results)
    losses = table.losses
    clusters = read_csv(results / "clusters.csv").set_index("dataset")["cluster"]
    show("Error rates", losses.assign(cluster=clusters).sort_values("cluster", kind="stable"))
    test = compare(losses)
    show("Means", pd.DataFrame({"error": losses.mean(), "rank": test.mean_ranks}))
    show(f"Pairs (Friedman p = {test.p_value:.4f})", test.pairs)
    show("Davies–Bouldin", read_csv(results / "cluster_indices.csv"))
    show("k chosen under other seeds", k_by_seed(table.features))
    show("Mean error by cluster", losses.groupby(clusters).mean())
    show("Winners by cluster", read_csv(results / "cluster_algorithms.csv"))
    print(json.loads((results / "clusters.json").read_text(encoding="utf-8")))
    columns = ["regret", "gap_closed", "gap_closed_low", "gap_closed_high", "p_value"]
    show("Meta-learners", read_csv(results / "selection.csv").set_index("meta_learner")[columns])


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scoring", choices=["log_loss", "error"], default="log_loss")
    parser.add_argument("--cores", default="2")
    args = parser.parse_args()
    if not (args.folder / "Snakefile").exists():
        create_study(args.folder)
    config = local_config(args.scoring)
    (args.folder / "corpus.yaml").write_text(yaml.safe_dump(config), encoding="utf-8")
    options = ["--cores", args.cores, "--configfile", "corpus.yaml"]
    subprocess.run([sys.executable, "-m", "snakemake", *options], cwd=args.folder, check=True)
    answer(args.folder / config["results"])
