"""CN2 beside Orange's CN2Learner: CPU time and error on the same three folds.

Install Orange3 in an environment of its own, and pass its interpreter:

    python benchmarks/rules.py ORANGE_ENV/bin/python
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from trees import corpus, fit_fold

from metaselect.classifiers import CN2
from metaselect.preprocessing.columns import count_levels, find_levels, to_codes

FOLDS = 3
# Orange would take hours over the whole corpus.
DATASETS = {"breast-w", "car", "credit-a", "diabetes", "glass", "iris", "vehicle", "vote", "wine"}
TIME_ORANGE = """
import sys, time
import numpy as np
from Orange.classification import CN2Learner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

def variable(name, levels):
    values = [str(code) for code in range(levels)]
    return DiscreteVariable(name, values) if levels else ContinuousVariable(name)

for path in sys.argv[1:]:
    X, y, levels, folds = np.load(path).values()
    attributes = [variable(f"a{j}", n) for j, n in enumerate(levels)]
    table = Table.from_numpy(Domain(attributes, variable("class", y.max() + 1)), X, y)
    seconds = wrong = 0
    for fold in np.unique(folds):
        train, test = table[folds != fold], table[folds == fold]
        start = time.process_time()
        model = CN2Learner()(train)
        seconds += time.process_time() - start
        wrong += (model(test) != test.Y).sum()
    print(seconds, wrong / len(y))
"""


def orange(python, datasets):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{name}.npz") for name in datasets]
        for path, dataset in zip(paths, datasets.values(), strict=True):
            levels, folds = find_levels(dataset.X), np.arange(len(dataset.y)) % FOLDS
            np.savez(path, to_codes(dataset.X, levels), dataset.y, count_levels(levels), folds)
        output = subprocess.check_output([python, "-c", TIME_ORANGE, *paths], text=True)
    return np.loadtxt(output.splitlines())


def main(python):
    datasets = dict(corpus(DATASETS))
    columns = ["Orange, s", "Orange error"]
    table = pd.DataFrame(orange(python, datasets), index=list(datasets), columns=columns)
    CN2().fit([[0], [1]], [0, 1])
    for name, dataset in datasets.items():
        folds = [fit_fold(CN2(), dataset.X, dataset.y, fold, FOLDS) for fold in range(FOLDS)]
        table.loc[name, ["CN2, s", "CN2 error"]] = np.sum(folds, axis=0) / [1, len(dataset.y)]
    table.loc["all"] = table.agg({c: "sum" if c.endswith(", s") else "mean" for c in table})
    print(table.assign(ratio=table["Orange, s"] / table["CN2, s"]).round(4).to_string())


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else sys.executable)
