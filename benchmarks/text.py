"""`recommend --verify` on text, beside TF-IDF with a linear SVM: whole processes on one core.

    python benchmarks/text.py            # the set-aside tables
    python benchmarks/text.py --design   # the others

A third of each table is held out. Seconds are CPU time, from start-up to a saved model. Our advice
comes from the shipped studies without the table's own family or any set-aside one. The set-aside
tables' results go to text.csv.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import DATA, is_set_aside
from peers import write_blind_study, write_parts

RECORD = Path(__file__).with_name("text.csv")
OURS = """
import pathlib, sys
from metaselect.advice.forecasting import evidence
from metaselect.cli.main import main
evidence.SHIPPED = pathlib.Path("studies").resolve()
sys.exit(main())
"""
PEER = """
import sys
import joblib, pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
X, text = pd.read_csv("train.csv"), sys.argv[1]
y, numbers = X.pop("class"), list(X.select_dtypes("number"))
features = make_column_transformer(
    (TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), text),
    (TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, min_df=2), text),
    (make_pipeline(SimpleImputer(), StandardScaler()), numbers),
    (OneHotEncoder(handle_unknown="ignore"), list(X.columns.drop([text, *numbers]))),
)
joblib.dump(make_pipeline(features, LinearSVC(C=0.5)).fit(X.fillna({text: ""}), y), "peer")
"""


def run(folder, *arguments):
    """Return a Python process's CPU seconds, its workers' included, and its output."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, done.stdout


def compare(entry, folder):
    import joblib

    table = pd.read_parquet(DATA / "text" / entry.path).rename(columns={entry.target: "class"})
    table["class"] = "c" + pd.Series(pd.factorize(table["class"])[0]).astype(str)
    truth = write_parts(table, folder)
    for study in ("classification", "text"):
        write_blind_study(folder / "studies" / study, study, entry.family)
    seconds, _ = run(folder, "-c", OURS, "recommend", "train.csv", "--verify", "--save", "model")
    scores = run(folder, "-m", "metaselect", "predict", "model", "test.csv")[1]
    (folder / "scores.csv").write_bytes(scores)
    text = entry.notes.partition("text: ")[2].partition(";")[0]
    peer_seconds, _ = run(folder, "-c", PEER, text)
    peer = joblib.load(folder / "peer").predict(pd.read_csv(folder / "test.csv").fillna({text: ""}))
    return {
        "error": np.mean(pd.read_csv(folder / "scores.csv")["predicted"] != truth),
        "peer_error": np.mean(peer != truth),
        "seconds": seconds,
        "peer_seconds": peer_seconds,
        "megabytes": (folder / "model").stat().st_size / 2**20,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--design", action="store_true")
    args = parser.parse_args()
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    sheet, rows = pd.read_csv(DATA / "text" / "datasets.tsv", sep="\t"), {}
    for entry in sheet[sheet["family"].map(is_set_aside) != args.design].itertuples():
        with tempfile.TemporaryDirectory() as scratch:
            rows[entry.name] = compare(entry, Path(scratch))
    found = pd.DataFrame(rows).T.eval("ratio = error / peer_error")
    if not args.design:
        found.round(4).to_csv(RECORD, index_label="dataset")
    print(found.round(3).to_string())
    print(f"Geometric mean of the ratios: {np.exp(np.log(found['ratio']).mean()):.3f}")
