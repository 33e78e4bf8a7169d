"""What a second core gives `metaselect recommend`, on 20,000 rows. It needs both cores free.

    python benchmarks/cores.py

The tables are the set-aside modern ones that have 30,000 rows, of which a third is held out.
`--verify` is timed on one core and on two. The loss of `--budget 15` on two cores is set beside
that of `--budget 30` on one. The method is otherwise that of peers.py.
"""

import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from peers import entries, fit, losses, read_table, write_parts

ROWS = 30_000
RUNS = ("verify", 1), ("verify", 2), ("budget-30", 1), ("budget-15", 2)


def compare(table, folder, cores):
    """Return the speed-up of `--verify`, and the ratios of the losses on two cores and on one."""
    metric = "auroc" if table["class"].nunique() == 2 else "log_loss"
    seconds, found = [], []
    for tool, count in RUNS:
        os.sched_setaffinity(0, cores[:count])
        (own := folder / f"{tool}-{count}").mkdir()
        truth = write_parts(table, own)
        seconds.append(fit(tool, metric, None, own)["seconds"])
        found.append(losses(truth, pd.read_csv(own / "scores.csv"))[metric])
    return {
        "one core, s": seconds[0],
        "two cores, s": seconds[1],
        "speed-up": seconds[0] / seconds[1],
        "loss of --verify": found[1] / found[0],
        "loss of half the budget": found[3] / found[2],
    }


if __name__ == "__main__":
    cores, rows = sorted(os.sched_getaffinity(0)), {}
    for entry in entries("modern").itertuples():
        if len(table := read_table(entry.folder, entry)) >= ROWS:
            with tempfile.TemporaryDirectory() as scratch:
                sample = table.sample(ROWS, random_state=0).sort_index()
                rows[entry.name] = compare(sample, Path(scratch), cores)
            print(entry.name, *rows[entry.name].values(), flush=True)
    found = pd.DataFrame(rows).T
    summary = pd.DataFrame({"mean": np.exp(np.log(found).mean()), "median": found.median()}).T
    print(pd.concat([found, summary]).round(3).to_string())
