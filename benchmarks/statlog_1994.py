"""Our error beside the StatLog project's of 1994, on its splits (ten folds where it had none).

Usage: python benchmarks/statlog_1994.py [ALGORITHM ...]
"""

import sys

import pandas as pd
from common import DATA

from metaselect.algorithms.catalogue import STANDARD
from metaselect.data.load import load_file
from metaselect.evaluation.api import evaluate
from metaselect.evaluation.protocol import Protocol

FILES = {
    "Aust_Credit": "australian",
    "Diabetes": "diabetes",
    "DNA": "dna",
    "Letters": "letter",
    "SatImage": "satimage",
    "Segment": "segment",
    "Shuttle": "shuttle",
    "Vehicle": "vehicle",
}


def load(stem):
    folder = DATA / "statlog"
    if (folder / f"{stem}.csv").exists():
        return load_file(folder / f"{stem}.csv")
    return load_file(folder / f"{stem}-train.csv", test_path=folder / f"{stem}-test.csv")


def published():
    """The 1994 error rates, under the catalogue's names and in its order."""
    table = pd.read_csv(DATA / "statlog" / "errors-1994.csv", index_col="algorithm")
    ours = {name.lower(): name for name in STANDARD} | {"c4_5": "C4.5", "bayes": "NaiveBayes"}
    table.index = [ours[name.lower()] for name in table.index]
    return table.loc[[name for name in STANDARD if name in table.index]]


def main(names):
    then = published().loc[names or slice(None)]
    runs = {
        dataset: evaluate(load(stem), list(then.index), Protocol(split="random")).set_index(
            "algorithm"
        )
        for dataset, stem in FILES.items()
    }
    now = pd.DataFrame({dataset: run["error"] for dataset, run in runs.items()})
    seconds = sum(run["fit_seconds"] for run in runs.values())
    print("| Algorithm |", " | ".join(FILES), "| Median | Worst | Fit, s |")
    print("|---" * (len(FILES) + 4) + "|")
    for name in then.index:
        cells = [
            f"{ours:.3f} ({theirs:.3f})".replace("nan", "–")
            for ours, theirs in zip(now.loc[name], then.loc[name], strict=True)
        ]
        gaps = now.loc[name] - then.loc[name]
        summary = [f"{gaps.median():+.3f}", f"{gaps.max():+.3f}", f"{seconds[name]:.1f}"]
        print("|", " | ".join([name, *cells, *summary]), "|")


if __name__ == "__main__":
    main(sys.argv[1:])
