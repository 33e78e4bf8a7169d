"""`metaselect recommend` on UCR/UEA problems, beside MultiRocket-Hydra and HIVE-COTE 2.

    python benchmarks/series.py verify budget-60             # ours, then the comparison
    python benchmarks/series.py aeon --python AEON/bin/python
    python benchmarks/series.py                              # the comparison alone

Each tool runs as whole processes on one core, and the seconds are their CPU time to fit the
training file and to predict the test file. Results go to series.csv as they come, and a run that is
there is not repeated without `--again`. HIVE-COTE 2's errors are the published ones. Our advice
comes from the shipped study without the set-aside problems and without the problem itself.
"""

import argparse
import gzip
import hashlib
import io
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import DATA, is_set_aside
from peers import write_blind_study

from metaselect.data.series.ts_files import read_ts

FOLDER = DATA / "series"
RECORD = Path(__file__).with_name("series.csv")
OURS = {"verify": ["--verify"], "budget-60": ["--budget", "60"]}
PEER = Path(__file__).with_name("series_peer.py").resolve()
WARM_UPS = "Coffee", "ERing"  # Both sides compile on these first, for one channel and for several.


def set_aside(names):
    """Return those that the common rule sets aside, made up to a third by the least checksums."""
    chosen = [name for name in names if is_set_aside(name)]
    others = sorted({*names} - {*chosen}, key=lambda n: hashlib.sha256(n.encode()).hexdigest())
    return sorted(chosen + others[: max(len(names) // 3 - len(chosen), 0)])


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def trial(tool, name, python, hidden):
    """Return a tool's error on a problem's test file, and its seconds."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for part in ("TRAIN", "TEST"):
            text = gzip.decompress((FOLDER / f"{name}_{part}.ts.gz").read_bytes())
            (folder / f"{part}.ts").write_bytes(text)
        commands = [[python, PEER, "TRAIN.ts", "TEST.ts"]]
        if tool in OURS:
            write_blind_study(folder / "study", "series", name, *hidden)
            ours = sys.executable, "-m", "metaselect"
            commands = [
                [*ours, "recommend", "TRAIN.ts", "--study=study", "--save=model", *OURS[tool]],
                [*ours, "predict", "model", "TEST.ts"],
            ]
        start = children_seconds()
        for command in commands:
            output = subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout
        seconds = children_seconds() - start
        truth = read_ts(folder / "TEST.ts").labels
    predicted = pd.read_csv(io.BytesIO(output), dtype=str)["predicted"]
    # aeon puts labels in lower case.
    wrong = [a.lower() != b.lower() for a, b in zip(predicted, truth, strict=True)]
    return round(np.mean(wrong), 4), round(seconds, 2)


def compare(record, hidden):
    published = pd.read_csv(FOLDER / "published.csv").query("method == 'HIVE-COTE 2'")
    table = record.unstack("tool")
    table["error", "HIVE-COTE 2"] = 1 - published.set_index("dataset")["accuracy"]
    is_hidden = table.index.isin(hidden)
    for title, part in {"Set aside": table[is_hidden], "Design": table[~is_hidden]}.items():
        part = part.dropna(axis=1, how="all").sort_index(axis=1)
        part.loc["mean"] = part.mean(skipna=False)
        print(f"\n{title}\n{part.round(3).to_string(na_rep='')}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tools", nargs="*", metavar=f"{{{','.join([*OURS, 'aeon'])}}}")
    parser.add_argument("--python", help="of the environment that has aeon")
    parser.add_argument("--only", choices=["set-aside", "design"])
    parser.add_argument("--again", action="store_true")
    parser.add_argument("--core", type=int, default=0)
    args = parser.parse_args()
    os.sched_setaffinity(0, {args.core})
    names = sorted(path.name.partition("_")[0] for path in FOLDER.glob("*_TRAIN.ts.gz"))
    hidden = set_aside(names)
    names = [name for name in names if args.only in (None, ("design", "set-aside")[name in hidden])]
    record = pd.DataFrame(columns=["dataset", "tool", "error", "seconds"])
    record = (pd.read_csv(RECORD) if RECORD.exists() else record).set_index(["dataset", "tool"])
    for tool in args.tools:
        waiting = [name for name in names if args.again or (name, tool) not in record.index]
        for name in WARM_UPS if waiting else ():
            trial("verify" if tool in OURS else tool, name, args.python, hidden)
        for name in waiting:
            record.loc[(name, tool), :] = trial(tool, name, args.python, hidden)
            record = record.sort_index()
            record.to_csv(RECORD)
    compare(record.astype(float), hidden)
