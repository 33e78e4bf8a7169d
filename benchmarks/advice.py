"""`metaselect recommend` beside lazypredict, as whole processes, on one held-out fifth.

    python benchmarks/advice.py PYTHON_WITH_LAZYPREDICT [DATASET ...]

lazypredict chooses its winner on the test rows themselves; metaselect never sees them.
"""

import io
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from common import DATA
from sklearn.model_selection import train_test_split

from metaselect.data.load import load_file

PEER = """
import pandas as pd
from lazypredict.Supervised import LazyClassifier

train, test = pd.read_csv("train.csv"), pd.read_csv("test.csv")
y_train, y_test = train.pop("class"), test.pop("class")
scores = LazyClassifier(verbose=0, ignore_warnings=True).fit(train, test, y_train, y_test)[0]
print(scores["Accuracy"].idxmax(), 1 - scores["Accuracy"].max())
"""


def timed(command, folder):
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
    return time.perf_counter() - start, done.stdout


def compare(name, peer_python, folder):
    dataset = load_file(DATA / f"corpus/{name}.arff")
    table = dataset.X.assign(**{"class": dataset.y})
    train, test = train_test_split(table, test_size=0.2, stratify=dataset.y, random_state=0)
    train.to_csv(folder / "train.csv", index=False)
    test.to_csv(folder / "test.csv", index=False)

    theirs, output = timed([peer_python, "-c", PEER], folder)
    winner, error = output.split()[-2:]
    print(f"{name}: lazypredict {theirs:.1f} s, {winner}, test error {float(error):.4f}")
    metaselect = [sys.executable, "-m", "metaselect"]
    for flags in ([], ["--verify"]):
        command = [*metaselect, "recommend", "train.csv", "--json", *flags]
        timed(command, folder)  # Compiles, on a new install.
        ours, _ = timed(command, folder)
        saving, output = timed([*command, "--save", "model"], folder)
        _, predicted = timed([*metaselect, "predict", "model", "test.csv"], folder)
        wrong = pd.read_csv(io.StringIO(predicted))["predicted"].to_numpy() != test["class"]
        print(
            f"  {' '.join(['recommend', *flags])} {ours:.1f} s ({theirs / ours:.1f}x); with --save "
            f"{saving:.1f} s, {json.loads(output)['chosen']}, test error {wrong.mean():.4f}"
        )


if __name__ == "__main__":
    for name in sys.argv[2:] or ["spambase", "letter"]:
        with tempfile.TemporaryDirectory() as scratch:
            compare(name, sys.argv[1], Path(scratch))
