"""Predicting with a saved model, beside AutoGluon's `medium` predictor, on one core.

    python benchmarks/predicting.py --python PEERS/bin/python              # the set-aside tables
    python benchmarks/predicting.py --python PEERS/bin/python churn adult

The models of `--verify`, `--budget 30` and `medium` are fitted to two thirds of a table of the
modern collection. The large file is the other third, repeated. It is timed from CSV to CSV as a
whole process. A single row is a DataFrame given to a loaded model, and its time is the median of
100 rows. Each model and its times are kept in --folder, so a run resumes. Delete a tool's
times.json to time it again, or its whole folder to fit it again.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

PEER = "medium"
TOOLS = "verify", "budget-30", PEER
MOST_COLUMNS = 100  # With more, the large file has gigabytes, and the time is that of reading it.


def loaded(tool):
    """Return a function from a table to its scores."""
    if tool != PEER:
        from metaselect import load_model

        return load_model("model").predict
    from autogluon.tabular import TabularPredictor

    predictor = TabularPredictor.load("autogluon")
    predictor.persist()  # Its documented setting for low latency.
    return predictor.predict_proba


def one_row(tool):
    predict, rows, seconds = loaded(tool), pd.read_csv("test.csv"), []
    for position in range(100):
        row, start = rows.iloc[[position % len(rows)]], time.perf_counter()
        predict(row)
        seconds.append(time.perf_counter() - start)
    print(statistics.median(seconds))


def large_file(tool):
    loaded(tool)(pd.read_csv("large.csv")).to_csv(sys.stdout, index=False)


def measure(command, folder):
    """Return a process's seconds, and its peak memory in MB, which GNU time reports."""
    start = time.perf_counter()
    timed = ["/usr/bin/time", "--format=%M", "--output=peak", *command]
    subprocess.run(timed, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start, int((folder / "peak").read_text()) / 1024


def times_of(tool, folder, rows, python):
    """Time the model in a folder on single rows and on a large file."""
    header, *lines = (folder / "test.csv").read_text().splitlines(keepends=True)
    with (folder / "large.csv").open("w") as file:
        file.writelines([header, *(lines[i % len(lines)] for i in range(rows))])
    script = [python if tool == PEER else sys.executable, "-W", "ignore", Path(__file__).resolve()]
    latency = float(subprocess.check_output([*script, "--part", "one_row", tool], cwd=folder))
    large = [*script, "--part", "large_file", tool]
    if tool != PEER:
        large = [sys.executable, "-m", "metaselect", "predict", "model", "large.csv"]
        measure(large, folder)  # The first large file after an install may have code to compile.
    seconds, megabytes = measure(large, folder)
    (folder / "large.csv").unlink()
    return {"one row, ms": 1000 * latency, "file, s": seconds, "file, MB": megabytes}


def run(tool, table, folder, rows, python):
    """Return a tool's times on a table, fitting and timing only what the folder lacks."""
    from peers import fit, write_parts

    if not (folder / "scores.csv").exists():  # Which is the last thing that a fit writes.
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        write_parts(table, folder)
        fit(tool, "auroc" if table["class"].nunique() == 2 else "log_loss", python, folder)
    if not (record := folder / "times.json").exists():
        record.write_text(json.dumps(times_of(tool, folder, rows, python)))
    return json.loads(record.read_text())


def tables(names):
    """Yield the named tables, or the set-aside ones that are not too wide."""
    from common import DATA, is_set_aside
    from peers import read_table

    sheet = pd.read_csv(DATA / "modern" / "datasets.tsv", sep="\t", index_col="name")
    for name in names or sheet.index[sheet["family"].map(is_set_aside)]:
        table = read_table("modern", sheet.loc[name])
        if names or table.shape[1] <= MOST_COLUMNS:
            yield name, table


def report(found):
    """Print each measure by table and tool, and how our figures stand to the peer's."""
    for name, figures in pd.DataFrame(found).T.items():
        figures = figures.unstack()
        print(f"\n{name}\n{figures.round(1).to_string()}")
        if PEER in figures and figures.shape[1] > 1:
            ratios = figures.drop(columns=PEER).div(figures[PEER], axis=0)
            summary = {
                f"over {PEER}": np.exp(np.log(ratios).mean()),
                "median": ratios.median(),
                "worst": ratios.max(),
                "tables at half or less": (ratios <= 0.5).sum(),
            }
            print(pd.DataFrame(summary).round(2).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--python", help="one that has AutoGluon")
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=TOOLS)
    parser.add_argument("--folder", type=Path, default=Path("results/predicting"))
    parser.add_argument("--rows", type=int, default=200_000)
    parser.add_argument("--part", choices=["one_row", "large_file"], help=argparse.SUPPRESS)
    args = parser.parse_args()
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    if args.part:
        {"one_row": one_row, "large_file": large_file}[args.part](*args.names)
    elif PEER in args.tools and not args.python:
        parser.error(f"{PEER} needs --python")
    else:
        found = {}
        for name, table in tables(args.names):
            for tool in args.tools:
                found[name, tool] = run(
                    tool, table, args.folder / name / tool, args.rows, args.python
                )
                print(
                    name, tool, {k: round(v, 1) for k, v in found[name, tool].items()}, flush=True
                )
        report(found)
