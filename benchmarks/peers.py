"""`metaselect recommend` beside its peers: whole processes, on one core each.

    python benchmarks/peers.py verify budget-30                   # ours, then the comparison
    python benchmarks/peers.py verify verify@7dc3c43              # beside a commit of this project
    python benchmarks/peers.py medium --python PEERS/bin/python
    python benchmarks/peers.py gbm budget-120 --collection tabarena --python PEERS/bin/python
    python benchmarks/peers.py                                    # the comparison alone

A random third of each table is held out. Each tool reads the rest as CSV, and is told the metric:
AUROC for two classes, log loss for more, and RMSE with `--collection regression`.
Results go to peers.csv as they come. A peer's are kept, so its long runs are made once, and ours
are replaced. Our advice comes from the shipped study without the set-aside families, and without
the table's own.
"""

import argparse
import compileall
import io
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from common import DATA, ROOT, is_set_aside
from sklearn.metrics import roc_auc_score

from metaselect.advice.forecasting.evidence import SHIPPED
from metaselect.data.load import load_file
from metaselect.portfolio.summaries import DISTANCES_FILE
from metaselect.tables import read_csv, write_csv

RECORD = Path(__file__).with_name("peers.csv")
OURS = {"verify": ["--verify"]} | {f"budget-{s}": ["--budget", str(s)] for s in (15, 30, 120)}
METRICS = {"auroc", "log_loss", "rmse"}
PEERS = ("medium", "gbm")
# The reference tables that TabArena has in the same form, with its names for them.
TABARENA = {
    "amazon-employee-access": "Amazon_employee_access",
    "anneal": "anneal",
    "bank-customer-churn": "Bank_Customer_Churn",
    "bank-marketing-full": "bank-marketing",
    "churn": "churn",
    "credit-g": "credit-g",
    "diabetes": "diabetes",
    "heloc": "heloc",
    "in-vehicle-coupon": "in_vehicle_coupon_recommendation",
    "jm1": "jm1",
    "marketing-campaign": "Marketing_Campaign",
    "polish-bankruptcy": "polish_companies_bankruptcy",
    "splice": "splice",
    "students-dropout": "students_dropout_and_academic_success",
}
LEADERS = "AutoGluon 1.4 (best, 4h)", "TABICLV2 (default)", "REALMLP_GPU (tuned + ensemble)"


def entries(collection):
    """Return the sheets' rows for the tables on which a collection is judged, and their folders."""
    folders = ("modern", "corpus") if collection == "tabarena" else (collection,)
    sheet = pd.concat(
        pd.read_csv(DATA / folder / "datasets.tsv", sep="\t", dtype=str).assign(folder=folder)
        for folder in folders
    ).fillna("")
    if collection == "tabarena":
        return sheet[sheet["name"].isin(TABARENA)]
    return sheet[sheet["family"].map(is_set_aside)]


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


def write_blind_study(folder, task, *families, shipped=SHIPPED):
    """Copy a shipped study without the set-aside families, and without these."""
    # Before there were several studies, the one of classes had no folder of its own.
    shipped = shipped / task if (shipped / task).exists() else shipped
    shutil.copytree(shipped, folder)
    datasets = read_csv(folder / "datasets.csv")
    is_left_out = datasets["family"].map(is_set_aside) | datasets["family"].isin(families)
    kept = set(datasets.loc[~is_left_out, "dataset"])
    runs = read_csv(folder / "calibrated.csv").groupby("dataset", sort=False).size()
    pairs = np.repeat(runs.index.isin(kept), runs * (runs - 1) // 2)
    np.savez_compressed(
        folder / DISTANCES_FILE, roots=np.load(shipped / DISTANCES_FILE)["roots"][pairs]
    )
    for name in ("datasets", "errors", "calibrated", "metafeatures"):
        table = read_csv(folder / f"{name}.csv")
        write_csv(table[table["dataset"].isin(kept)], folder / f"{name}.csv")


@cache
def source_of(commit):
    """Return the folder of a commit's source, with its bytecode, or of today's for no commit."""
    if not commit:
        return ROOT / "src"
    folder = ROOT / "results" / "commits" / commit
    if not folder.exists():
        archive = subprocess.check_output(["git", "archive", commit, "src"], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
        compileall.compile_dir(folder, quiet=1)
    return folder / "src"


def fit(tool, metric, python, folder, family=None):
    """Time a process from start-up to a fitted model, and write its test scores to scores.csv."""
    tool, _, commit = tool.partition("@")
    source = source_of(commit)
    env = os.environ | {"PYTHONPATH": "" if tool in PEERS else str(source)}

    def run(*command):
        return subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True).stdout

    if tool in PEERS:
        start = time.time()
        ready = run(python, Path(__file__).with_name("peer_fit.py").resolve(), tool, metric)
        *members, finished = ready.decode().split()
        return {"seconds": float(finished) - start, "members": "".join(members[-1:])}
    task = "regression" if metric == "rmse" else "classification"
    shipped = source / "metaselect" / "advice" / "knowledge"
    write_blind_study(folder / "study", task, family, shipped=shipped)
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


def measure(tools, collection, python, record, names):
    for entry in entries(collection).itertuples():
        if names and entry.name not in names:
            continue
        for tool in tools:
            key = pd.Series({"collection": collection, "dataset": entry.name, "tool": tool})
            done = pd.read_csv(record) if record.exists() else pd.DataFrame(columns=key.index)
            same = (done[key.index] == key).all(axis=1)
            if tool in PEERS and same.any():
                continue
            table = read_table(entry.folder, entry)
            two = table["class"].nunique() == 2 and collection != "corpus"
            metric = "auroc" if two else "log_loss"
            metric = "rmse" if collection == "regression" else metric
            row = key.to_dict() | {"metric": metric}
            with tempfile.TemporaryDirectory() as scratch:
                truth = write_parts(table, Path(scratch))
                try:
                    row |= fit(tool, metric, python, Path(scratch), entry.family)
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


def losses_and_seconds(record, collection):
    """Return two tables with a row per dataset and a column per tool.

    On TabArena's tables, its leaders' published losses are put on the scale of our own split, by
    the ratio to the published loss of the default LightGBM.
    """
    wide = (
        pd.read_csv(record)
        .query("collection == @collection")
        .pivot(index="dataset", columns="tool")
    )
    loss, seconds = wide["loss"].clip(lower=1e-4), wide["seconds"]
    if collection == "tabarena":
        published = pd.read_csv(DATA / "tabarena" / "results.csv").pivot(
            index="dataset", columns="method"
        )
        published = published.loc[loss.index.map(TABARENA)].set_axis(loss.index)
        errors = published["metric_error"]
        for leader in LEADERS:
            loss[leader] = loss["gbm"] * errors[leader] / errors["GBM (default)"]
            seconds[leader] = published["time_train_s"][leader]
    return loss, seconds


def beside(loss, seconds, reference):
    """Return each tool's figures over those of one, on the tables that both finished."""
    ratios, times = (each.div(each[reference], axis=0) for each in (loss, seconds))
    summary = {
        "tables": ratios.count(),
        "loss": np.exp(np.log(ratios).mean()),
        "median": ratios.median(),
        "worst": ratios.max(),
        "ahead": (ratios < 1).sum(),
        "behind": (ratios > 1).sum(),
        "time": np.exp(np.log(times).mean()),
        "median time": times.median(),
        "mean seconds": seconds.mean(),
    }
    return pd.DataFrame(summary).drop(reference).round(3)


def compare(record):
    """Print each tool beside the main peer, and ours beside each other and beside past commits."""
    for collection, rows in pd.read_csv(record).groupby("collection"):
        loss, seconds = losses_and_seconds(record, collection)
        for reference in loss.filter(regex="^(medium|gbm|verify)$|@"):
            print(
                f"\n{collection}, over {reference}\n{beside(loss, seconds, reference).to_string()}"
            )
        others = rows.dropna(axis=1, how="all").set_index("tool").filter(regex="error|coverage")
        print(others.groupby("tool").mean().round(4).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tools", nargs="*", metavar="TOOL", help=", ".join([*OURS, *PEERS]))
    parser.add_argument("--python", help="that of the peers' environment")
    parser.add_argument(
        "--collection", choices=["modern", "corpus", "regression", "tabarena"], default="modern"
    )
    parser.add_argument("--tables", nargs="+", help="run only these")
    parser.add_argument("--record", type=Path, default=RECORD)
    args = parser.parse_args()
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    measure(args.tools, args.collection, args.python, args.record, args.tables)
    compare(args.record)
