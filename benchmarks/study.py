"""The workflow against the loop that a user would write, and the cost of planning.

python benchmarks/study.py [cold] [catalogue] [idle] [plan]
"""

import json
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

from common import ROOT
from joblib import cpu_count

from metaselect.study.project import create_study

SHEET = ROOT / "config/datasets.tsv"
CORES = min(cpu_count(), 2)
LIBRARY_ALGORITHMS = {
    "tree": ("sklearn.tree.DecisionTreeClassifier", {}),
    "lda": ("sklearn.discriminant_analysis.LinearDiscriminantAnalysis", {}),
    "logistic": ("sklearn.linear_model.LogisticRegression", {"max_iter": 300}),
    "neighbours": ("sklearn.neighbors.KNeighborsClassifier", {}),
    "bayes": ("sklearn.naive_bayes.GaussianNB", {}),
    "default": ("sklearn.dummy.DummyClassifier", {}),
    "svm": ("sklearn.svm.SVC", {}),
    "forest": ("sklearn.ensemble.RandomForestClassifier", {}),
    "extra_trees": ("sklearn.ensemble.ExtraTreesClassifier", {}),
}


def wall_seconds(command, folder, repeats=1):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run([sys.executable, *command], cwd=folder, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return min(times)


def snakemake(folder, *arguments, repeats=1, **config):
    (folder / "bench.json").write_text(json.dumps(config))
    command = ["-m", "snakemake", *arguments, "--cores", str(CORES), "--configfile", "bench.json"]
    return wall_seconds(command, folder, repeats)


def users_loop(kind):
    """Run as a process of its own, as the study is."""
    import numpy as np
    from sklearn.compose import make_column_selector, make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.model_selection import cross_validate
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    from metaselect.data.load import load
    from metaselect.evaluation.protocol import Protocol
    from metaselect.evaluation.splits import design
    from metaselect.study.config import read_config

    warnings.simplefilter("ignore")
    config, errors = read_config(cold_config() if kind == "cold" else catalogue_config()), []
    if kind == "cold":
        estimators = [algorithm.resolve().build(seed=0) for algorithm in config.algorithms]
    else:
        from library_catalogue import nearest_estimators

        np.random.seed(0)
        estimators = nearest_estimators(tuned=kind == "tuned").values()
    encoder = OneHotEncoder(drop="if_binary", handle_unknown="ignore", sparse_output=False)
    prepare = make_column_transformer(
        (
            make_pipeline(SimpleImputer(strategy="median"), StandardScaler()),
            make_column_selector(dtype_include="number"),
        ),
        (
            make_pipeline(SimpleImputer(strategy="most_frequent"), encoder),
            make_column_selector(dtype_exclude="number"),
        ),
    )
    for spec in config.datasets:
        data = load(spec)
        folds = [split[:2] for split in design(data, Protocol(split="random"), seed=0).splits]
        for estimator in estimators:
            pipeline = make_pipeline(prepare, estimator)
            scores = cross_validate(pipeline, data.X, data.y, cv=folds, n_jobs=CORES)["test_score"]
            errors.append(1 - np.average(scores, weights=[len(test) for _, test in folds]))
    Path("loop-error.txt").write_text(str(np.mean(errors)))


def plain_config(**more):
    """What a loop does too: random folds and their errors, with few measures beside them."""
    return {"metafeatures": ["statlog"], "evaluation": {"split": "random"}, **more}


def cold_config():
    algorithms = [
        {"name": name, "estimator": path, "params": params}
        for name, (path, params) in LIBRARY_ALGORITHMS.items()
    ]
    return plain_config(datasets=[{"sheet": str(SHEET)}], algorithms=algorithms)


def catalogue_config():
    """The algorithms that have a library counterpart, on every ninth default dataset."""
    from library_catalogue import nearest_estimators

    names = [line.split("\t")[0] for line in SHEET.read_text().splitlines()[1::9]]
    return plain_config(
        datasets=[{"builtin": name} for name in names],
        algorithms=list(nearest_estimators(tuned=False)),
    )


def compare(folder, config, *loops):
    from metaselect.tables import read_csv

    ours = snakemake(folder, "tabulate", **config)
    runs = read_csv(folder / "results/errors.csv")
    our_error, inside = runs["error"].mean(), (runs["fit_seconds"] + runs["predict_seconds"]).sum()
    print(f"study of {len(runs)} pairs on {CORES} cores {ours:.1f} s, mean error {our_error:.4f}")
    print(f"  of which {inside / CORES:.1f} s a core is inside the estimators")
    for kind in loops:
        theirs = wall_seconds([__file__, "loop", kind], folder)
        their_error = float((folder / "loop-error.txt").read_text())
        print(f"{kind} loop {theirs:.1f} s, mean error {their_error:.4f}: {theirs / ours:.2f}x")


def cold(folder):
    compare(folder, cold_config(), "cold")


def catalogue(folder):
    compare(folder, catalogue_config(), "untuned", "tuned")


def made_datasets(folder, count):
    for number in range(count):
        rows = "".join(f"{(row * 7 + number) % 23 / 2},{'ab'[row % 2]}\n" for row in range(20))
        (folder / f"d{number}.csv").write_text(f"x,class\n{rows}")
    return [{"path": f"d{number}.csv"} for number in range(count)]


def idle(folder):
    config = {"datasets": made_datasets(folder, 100), "algorithms": ["Default", "LogDisc"]}
    config |= {"metafeatures": ["statlog"], "meta_learners": ["average_rank"]}
    snakemake(folder, **config)
    ours = snakemake(folder, repeats=5, **config)
    (folder / "bare").mkdir()
    (folder / "bare/Snakefile").write_text('rule all:\n    input: "Snakefile"\n')
    bare = snakemake(folder / "bare", repeats=5)
    print(f"100 datasets, all done: {ours:.2f} s; bare Snakemake {bare:.2f} s: {ours / bare:.2f}x")


def plan(folder):
    from metaselect.algorithms.catalogue import STANDARD

    config = {"datasets": made_datasets(folder, 1000), "algorithms": [*STANDARD, "NB-Forward"]}
    print(f"planning 1,000 datasets x 30 algorithms: {snakemake(folder, '-n', **config):.1f} s")


BENCHMARKS = {"cold": cold, "catalogue": catalogue, "idle": idle, "plan": plan}

if __name__ == "__main__":
    if sys.argv[1:2] == ["loop"]:
        users_loop(sys.argv[2])
    else:
        for name in sys.argv[1:] or BENCHMARKS:
            with tempfile.TemporaryDirectory() as scratch:
                create_study(Path(scratch))
                BENCHMARKS[name](Path(scratch))
