"""`metaselect recommend` beside AutoGluon and FLAML: whole processes, on one core each.

    python benchmarks/peers.py verify budget-30                   # ours, then the comparison
    python benchmarks/peers.py medium flaml --python PEERS/bin/python
    python benchmarks/peers.py                                    # the comparison alone

A random third of each table is held out. Each tool reads the rest as CSV, and is told the metric:
AUROC for two classes, log loss for more, and RMSE with `--collection regression`.
Results go to peers.csv as they come. A peer's are kept,
so its long runs are made once; ours are replaced. Our advice comes from the shipped study without
the set-aside families.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from common import DATA, is_set_aside
from sklearn.metrics import roc_auc_score

from metaselect.advice.forecasting.evidence import SHIPPED
from metaselect.data.load import load_file
from metaselect.portfolio.summaries import DISTANCES_FILE
from metaselect.tables import read_csv, write_csv

RECORD = Path(__file__).with_name("peers.csv")
OURS = {"verify": ["--verify"], "budget-30": ["--budget", "30"]}
METRICS = {"auroc", "log_loss", "rmse"}
PEERS = ("medium", "best_v150", "flaml")


def read_table(collection, entry):
    """The table with plain column names, which every tool accepts, and its class last."""
    path = DATA / collection / entry.path
    if collection != "corpus":
        table = pd.read_parquet(path)
        labels = table.pop(entry.target)
    else:
        dataset = load_file(path, entry.target, filter(None, entry.ignore.split(";")))
        table, labels = dataset.X, pd.Series(dataset.y)
    table.columns = [f"a{j}" for j in range(table.shape[1])]
    if collection == "regression":
        return table.assign(**{"class": labels.astype(float)})
    classes = pd.Series([f"c{code}" for code in pd.factorize(labels)[0]], table.index, name="class")
    return pd.concat([table, classes], axis=1)


def write_parts(table, folder):
    """Writes train.csv and test.csv, each in the table's order. Returns the test rows' classes."""
    strata = table["class"] if table["class"].dtype != float else pd.Series(0, table.index)
    turn = table.sample(frac=1, random_state=0).groupby(strata).cumcount().sort_index()
    held_out = turn % 3 == 2
    table[~held_out].to_csv(folder / "train.csv", index=False)
    table[held_out].drop(columns="class").to_csv(folder / "test.csv", index=False)
    return table.loc[held_out, "class"].to_numpy()


def write_blind_study(folder, task, *families):
    """Copy a shipped study without the set-aside families, and without these."""
    shutil.copytree(SHIPPED / task, folder)
    datasets = read_csv(folder / "datasets.csv")
    is_left_out = datasets["family"].map(is_set_aside) | datasets["family"].isin(families)
    kept = set(datasets.loc[~is_left_out, "dataset"])
    runs = read_csv(folder / "calibrated.csv").groupby("dataset", sort=False).size()
    pairs = np.repeat(runs.index.isin(kept), runs * (runs - 1) // 2)
    np.savez_compressed(
        folder / DISTANCES_FILE, roots=np.load(SHIPPED / task / DISTANCES_FILE)["roots"][pairs]
    )
    for name in ("datasets", "errors", "calibrated", "metafeatures"):
        table = read_csv(folder / f"{name}.csv")
        write_csv(table[table["dataset"].isin(kept)], folder / f"{name}.csv")


def fit(tool, metric, python, folder):
    """Time a process from start-up to a fitted model, and write its test scores to scores.csv."""

    def run(*command):
        return subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout

    if tool in PEERS:
        start = time.time()
        ready = run(python, Path(__file__).with_name("peer_fit.py").resolve(), tool, metric)
        *members, finished = ready.decode().split()
        return {"seconds": float(finished) - start, "members": "".join(members[-1:])}
    write_blind_study(folder / "study", "regression" if metric == "rmse" else "classification")
    start = time.time()
    ours = [sys.executable, "-m", "metaselect"]
    flags = "--metric", metric, "--study", "study", "--save", "model", *OURS[tool]
    run(*ours, "recommend", "train.csv", *flags)
    seconds = time.time() - start
    (folder / "scores.csv").write_bytes(run(*ours, "predict", "model", "test.csv"))
    return {"seconds": seconds}


def losses(truth, scores):
    if truth.dtype == float:
        found = {"rmse": np.sqrt(np.mean((scores["predicted"] - truth) ** 2))}
        if "low" in scores:
            covered = (scores["low"] <= truth) & (truth <= scores["high"])
            fifths = pd.qcut(scores["predicted"].rank(method="first"), 5)
            found |= {
                "coverage": covered.mean(),
                "least coverage": covered.groupby(fifths).mean().min(),
            }
        return found
    scores = scores.filter(like="score_").rename(columns=lambda name: name.removeprefix("score_"))
    given = (scores.to_numpy() * (truth[:, None] == scores.columns.to_numpy())).sum(axis=1)
    found = {
        "log_loss": -np.log(given.clip(1e-15)).mean(),
        "error": (scores.idxmax(axis=1) != truth).mean(),
    }
    if len(set(truth)) == 2 == scores.shape[1]:
        found["auroc"] = 1 - roc_auc_score(truth == "c1", scores["c1"])
    return found


def measure(tools, collection, python, record):
    sheet = pd.read_csv(DATA / collection / "datasets.tsv", sep="\t", dtype=str).fillna("")
    for entry in sheet[sheet["family"].map(is_set_aside)].itertuples():
        for tool in tools:
            done = (
                pd.read_csv(record)
                if record.exists()
                else pd.DataFrame(columns=["dataset", "tool"])
            )
            same = (done["dataset"] == entry.name) & (done["tool"] == tool)
            if tool in PEERS and same.any():
                continue
            table = read_table(collection, entry)
            two = table["class"].nunique() == 2 and collection == "modern"
            metric = "auroc" if two else "log_loss"
            metric = "rmse" if collection == "regression" else metric
            row = {"collection": collection, "dataset": entry.name, "tool": tool, "metric": metric}
            with tempfile.TemporaryDirectory() as scratch:
                truth = write_parts(table, Path(scratch))
                try:
                    row |= fit(tool, metric, python, Path(scratch))
                    found = losses(truth, pd.read_csv(Path(scratch, "scores.csv")))
                    row |= {"loss": found.pop(metric)} | {
                        k: found[k] for k in found.keys() - METRICS
                    }
                except subprocess.CalledProcessError as failure:
                    print(failure.stderr.decode()[-500:], file=sys.stderr)
            print(*row.values(), flush=True)
            rows = pd.concat([done[~same], pd.DataFrame([row])])
            rows = rows.sort_values(["collection", "dataset", "tool"])
            rows.to_csv(record, index=False, float_format="%.5g")


def compare(record):
    """Each tool against `medium`, on the tables that both finished."""
    for collection, rows in pd.read_csv(record).groupby("collection"):
        wide = rows.pivot(index="dataset", columns="tool")
        loss, seconds = wide["loss"].clip(lower=1e-4), wide["seconds"]
        ratios = loss.div(loss["medium"], axis=0)
        summary = {
            "tables": ratios.count(),
            "loss / medium": np.exp(np.log(ratios).mean()),
            "beats medium": (ratios < 1).sum(),
            "mean seconds": seconds.mean(),
            "median ratio": ratios.median(),
            "worst ratio": ratios.max(),
        }
        for name in rows.dropna(axis=1, how="all").filter(regex="error|coverage"):
            summary[f"mean {name}"] = wide[name].mean()
        if "flaml" in loss:
            summary["beats both"] = loss.lt(loss[["medium", "flaml"]].min(axis=1), axis=0).sum()
        print(f"\n{collection}\n{pd.DataFrame(summary).round(4).to_string()}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tools", nargs="*", metavar="TOOL", help=", ".join([*OURS, *PEERS]))
    parser.add_argument("--python", help="that of the peers' environment")
    parser.add_argument(
        "--collection", choices=["modern", "corpus", "regression"], default="modern"
    )
    parser.add_argument("--record", type=Path, default=RECORD)
    args = parser.parse_args()
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    measure(args.tools, args.collection, args.python, args.record)
    compare(args.record)
