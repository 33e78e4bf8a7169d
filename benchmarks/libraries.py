"""Compare the compiled landmarks and the permutation code with scikit-learn and LightGBM.

    python benchmarks/libraries.py

Every figure is the CPU time of a new process on one thread, with its imports and its children. The
libraries grow as many trees, and score about as many rows, as the code that they stand in for.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import nullcontext
from functools import partial
from types import ModuleType

from common import DATA

TABLES = ["corpus/credit-g.arff", "corpus/letter.arff", "wide/coepra-001-train.csv"]
LANDMARKS = "metaselect.metafeatures.landmarks"


def library_trees(values, y, folds, tries, depth, at_random, pruned, seed, votes, importance):
    """Do as `growing.cross_predict`, but for the pruning, which scikit-learn is spared."""
    import numpy as np
    from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

    kind = ExtraTreeClassifier if at_random else DecisionTreeClassifier
    X, random = np.ascontiguousarray(values.T), np.random.RandomState(seed)
    for fold_of in folds:
        for fold in np.unique(fold_of):
            held = fold_of == fold
            tree = kind(max_features=tries, max_depth=max(depth, 0) or None, random_state=random)
            tree.fit(X, y, sample_weight=~held, check_input=False)
            votes[held] += tree.predict_proba(X[held], check_input=False)
            if pruned:
                importance[fold] += tree.feature_importances_


def library_boosting(sample):
    """Do as `boosting.boosting`, with the same folds, rounds, depth, bins and columns."""
    import numpy as np

    from metaselect.classifiers.modern.openmp import import_lightgbm

    lightgbm, fold = import_lightgbm(), sample.folds(5)[0]
    params = {"objective": "multiclass", "num_class": sample.k, "learning_rate": 0.3}
    params = params | {"objective": "binary", "num_class": 1} if sample.k == 2 else params
    params |= {"max_depth": 5, "max_bin": 32, "min_data_in_leaf": 2, "lambda_l2": 1}
    params |= {"feature_fraction": min(0.7, 300_000 / sample.X.size), "min_hessian": 0.3}
    params |= {"num_threads": 1, "verbose": -1}
    probabilities = np.empty((sample.n, sample.k))
    for held in fold == np.unique(fold)[:, None]:
        booster = lightgbm.train(params, lightgbm.Dataset(sample.X[~held], sample.y[~held]), 30)
        found = booster.predict(sample.X[held])
        probabilities[held] = np.column_stack([1 - found, found]) if sample.k == 2 else found
    return probabilities


def use_library_landmarks():
    """Replace the compiled modules before they are imported, so that Numba is not loaded."""
    from metaselect.race import compilation

    replacements = {
        f"{LANDMARKS}.growing": {"BINS": 64, "cross_predict": library_trees},
        f"{LANDMARKS}.boosting": {"boosting": library_boosting},
        "metaselect.race.compilation": vars(compilation) | {"timing_compilation": nullcontext},
    }
    for name, content in replacements.items():
        module = sys.modules[name] = ModuleType(name)
        vars(module).update(content)


def library_importance(verification, seed, clock):
    """Do as `importance.of_blend`, but for the effects that the report draws."""
    import numpy as np
    from sklearn.dummy import DummyClassifier
    from sklearn.inspection import permutation_importance

    from metaselect.advice.explanation import importance

    dataset = verification.design.dataset
    folds = importance.held_out_folds(verification, importance.MIN_RARE_ROWS)
    rows = max(2 * importance._rows_per_pass(dataset) // len(folds) // dataset.X.shape[1], 8)
    for split, scores in folds:

        def skill(_, X, y, scores=scores):
            return -dataset.target.squared_errors(scores(X), y).mean()

        tested = np.random.default_rng(seed).permutation(split.test)[:rows]
        X, y, repeats = dataset.X.iloc[tested], dataset.y[tested], round(rows / len(tested))
        permutation_importance(DummyClassifier(), X, y, scoring=skill, n_repeats=repeats)


def recommend(*arguments):
    """Run the command."""
    from metaselect.cli.main import main

    assert not main(["recommend", *arguments])


def verify(table):
    """Run `recommend --verify`, and print the seconds of each importance of the same blend."""
    from metaselect.advice.explanation import importance

    def both(*arguments, ours=importance.of_blend):
        start = time.process_time()
        found = ours(*arguments)
        middle = time.process_time()
        library_importance(*arguments)
        print(middle - start, time.process_time() - middle)
        return found

    importance.of_blend = both
    recommend(table, "--verify")


def measure_built_ins():
    """Do the work of the default study's `measure` jobs, which share their imports."""
    from metaselect.data.load import load
    from metaselect.data.sources.builtins import BUILTINS
    from metaselect.data.spec import DatasetSpec
    from metaselect.metafeatures.api import describe_dataset

    for name in BUILTINS:
        describe_dataset(load(DatasetSpec(builtin=name)))


def permutation_tests(fully):
    """Test the default study's learners on 43 shipped datasets, which is as many as it has.

    scikit-learn's `permutation_test_score` cannot stop early, so `fully` gives its least cost.
    """
    from metaselect.advice.forecasting.evidence import read_evidence
    from metaselect.metalearning.selection import permutation
    from metaselect.metalearning.settings import DEFAULT_META_LEARNERS
    from metaselect.targets.losses import LOSSES

    table = read_evidence(None, LOSSES["error"]).table
    table = table.take(list(range(0, 129, 3)))
    permutation.STOP_AFTER = 40 if fully else permutation.STOP_AFTER
    for spec in DEFAULT_META_LEARNERS:
        permutation.permutation_p_value(partial(spec.build, 0), table, 39, 0)


def run(code, **environment):
    """Return the CPU seconds and the output of a process that runs `code` in this module."""
    threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command, environment = [sys.executable, __file__, code], os.environ | threads | environment
    printed = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, printed


def show(work, ours, theirs):
    print(f"| {work} | {ours:.1f} | {theirs:.1f} |", flush=True)


def compare():
    print("| Work | Ours, s | With the libraries, s |\n|---|---|---|")
    forecasts = {table: f"recommend({str(DATA / table)!r})" for table in TABLES}
    run(forecasts[TABLES[0]])  # Compiles.
    with tempfile.TemporaryDirectory() as empty:
        cold = run(forecasts[TABLES[0]], NUMBA_CACHE_DIR=empty)[0]
        show("Compiling, once", cold - run(forecasts[TABLES[0]], NUMBA_CACHE_DIR=empty)[0], 0)
    run("from metaselect import describe; describe([[n, n % 7] for n in range(60)], [0, 1] * 30)")
    works = {f"Landmarks: `recommend {table}`": code for table, code in forecasts.items()}
    for work, code in (works | {"Landmarks: the study's measures": "measure_built_ins()"}).items():
        show(work, run(code)[0], run(f"use_library_landmarks(); {code}")[0])
    show("Permutation tests", run("permutation_tests(False)")[0], run("permutation_tests(True)")[0])
    for table in TABLES:
        total, printed = run(f"verify({str(DATA / table)!r})")
        ours, theirs = map(float, printed.split()[:2])
        show(f"Importance alone: {table}", ours, theirs)
        show(f"Importance: `recommend --verify {table}`", total - theirs, total - ours)


if __name__ == "__main__":
    exec(sys.argv[1] if sys.argv[1:] else "compare()")
