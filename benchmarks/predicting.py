"""Predicting with a saved model, beside AutoGluon's `medium` predictor, on one core.

    python benchmarks/predicting.py --python PEERS/bin/python bank-customer-churn diabetes130

Both are fitted once, to two thirds of a table of the modern collection, and are kept in --folder.
The large file is the other third, repeated. It is timed from CSV to CSV as a whole process. A
single row is a DataFrame given to a loaded model, and its time is the median of 100 rows.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd


def loaded(tool):
    """A function from a table to its scores."""
    if tool == "metaselect":
        from metaselect import load_model

        return load_model("model").predict
    from autogluon.tabular import TabularPredictor

    predictor = TabularPredictor.load("autogluon")
    predictor.persist()  # Its documented setting for low latency.
    return predictor.predict_proba


def one_row(tool):
    predict, rows, seconds = loaded(tool), pd.read_csv("test.csv"), []
    for position in range(100):
        row, start = rows[position : position + 1], time.perf_counter()
        predict(row)
        seconds.append(time.perf_counter() - start)
    print(statistics.median(seconds))


def large_file(tool):
    loaded(tool)(pd.read_csv("large.csv")).to_csv(sys.stdout, index=False)


def prepare(name, folder, rows, python):
    from common import DATA
    from peers import fit, read_table, write_parts

    listing = pd.read_csv(DATA / "modern" / "datasets.tsv", sep="\t", index_col="name")
    table = read_table("modern", listing.loc[name])
    metric = "auroc" if table["class"].nunique() == 2 else "log_loss"
    folder.mkdir(parents=True, exist_ok=True)
    write_parts(table, folder)
    for tool, saved in (("verify", "model"), ("medium", "autogluon")):
        if not (folder / saved).exists():
            fit(tool, metric, python, folder)
    header, *lines = (folder / "test.csv").read_text().splitlines(keepends=True)
    with (folder / "large.csv").open("w") as file:
        file.writelines([header, *(lines[i % len(lines)] for i in range(rows))])


def measure(command, folder):
    """A process's seconds and its peak memory in MB, which GNU time reports."""
    start = time.perf_counter()
    timed = ["/usr/bin/time", "--format=%M", "--output=peak", *command]
    subprocess.run(timed, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start, int((folder / "peak").read_text()) / 1024


def compare(folder, python):
    script = Path(__file__).resolve()
    ours = [sys.executable, "-m", "metaselect", "predict", "model", "large.csv"]
    found = {}
    for tool, interpreter, large in (
        ("metaselect", sys.executable, ours),
        ("AutoGluon", python, [python, script, "--part", "large_file", "AutoGluon"]),
    ):
        single = [interpreter, "-W", "ignore", script, "--part", "one_row", tool]
        latency = float(subprocess.check_output(single, cwd=folder))
        found[tool] = (1000 * latency, *measure(large, folder))
    table = pd.DataFrame(found, ["one row, ms", "large file, s", "large file, MB"])
    return table.assign(ratio=table["metaselect"] / table["AutoGluon"]).round(2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+")
    parser.add_argument("--python", help="one that has AutoGluon")
    parser.add_argument("--folder", type=Path, default=Path("results/predicting"))
    parser.add_argument("--rows", type=int, default=200_000)
    parser.add_argument("--part", choices=["one_row", "large_file"], help=argparse.SUPPRESS)
    args = parser.parse_args()
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    if args.part:
        {"one_row": one_row, "large_file": large_file}[args.part](*args.names)
    else:
        for name in args.names:
            prepare(name, args.folder / name, args.rows, args.python)
            print(name, compare(args.folder / name, args.python), sep="\n", flush=True)
