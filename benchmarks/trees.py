"""C4.5 beside Weka's J48 on the corpus: CPU time and error on the same ten folds.

Needs a JDK and Debian's `weka`, or WEKA_JAR set to a weka.jar. J48 is timed inside one JVM, after
a warm-up on every dataset, on its own thread: compilation and garbage collection are not counted.

With --forest, compares each tree and rule learner with a random forest on one fold instead.
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from common import DATA, cpu_seconds
from sklearn.ensemble import RandomForestClassifier

from metaselect.classifiers import AC2, C45, CART, CN2, BayesTree, Cal5, IndCART, ITRule, NewId
from metaselect.data.load import load_file
from metaselect.preprocessing.columns import find_levels, to_codes
from metaselect.preprocessing.encoder import Encoder

FOLDS = 10
WEKA_JAR = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")
TIME_J48 = """
import java.io.*;
import java.lang.management.*;
import weka.classifiers.trees.J48;
import weka.core.Instances;

public class TimeJ48 {
    static String run(String path, int folds) throws Exception {
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        Instances all = new Instances(new BufferedReader(new FileReader(path)));
        all.setClassIndex(all.numAttributes() - 1);
        long nanos = 0, wrong = 0;
        for (int fold = 0; fold < folds; fold++) {
            Instances train = new Instances(all, 0), test = new Instances(all, 0);
            for (int i = 0; i < all.numInstances(); i++)
                (i % FOLDS == fold ? test : train).add(all.instance(i));
            J48 tree = new J48();
            long start = clock.getCurrentThreadCpuTime();
            tree.buildClassifier(train);
            nanos += clock.getCurrentThreadCpuTime() - start;
            for (int i = 0; i < test.numInstances(); i++) {
                double predicted = tree.classifyInstance(test.instance(i));
                if (predicted != test.instance(i).classValue()) wrong++;
            }
        }
        return nanos / 1e9 + " " + (double) wrong / all.numInstances();
    }

    public static void main(String[] paths) throws Exception {
        for (String path : paths) run(path, 1);
        for (String path : paths) System.out.println(run(path, FOLDS));
    }
}
""".replace("FOLDS", str(FOLDS))


def corpus(names=None):
    """Each dataset, with its rows in an order in which every nth makes a stratified fold."""
    sheet = pd.read_csv(DATA / "corpus" / "datasets.tsv", sep="\t", keep_default_na=False)
    for row in (sheet[sheet["name"].isin(names)] if names else sheet).itertuples():
        ignore = [name for name in row.ignore.split(";") if name]
        dataset = load_file(DATA / "corpus" / row.path, target=row.target, ignore=ignore)
        shuffle = np.random.default_rng(0).random(len(dataset.y))
        yield row.name, dataset.take(np.lexsort((shuffle, dataset.y)))


def fit_fold(model, X, y, fold, folds=FOLDS):
    """The CPU seconds of fitting, and the mistakes on the fold."""
    test = np.arange(len(y)) % folds == fold
    seconds, _ = cpu_seconds(partial(model.fit, X[~test], y[~test]))
    return seconds, (model.predict(X[test]) != y[test]).sum()


def write_arff(path, dataset):
    table = dataset.X.assign(**{dataset.target.name: dataset.y.astype(str)})
    levels = find_levels(table)
    with path.open("w") as file:
        print("@relation coded", file=file)
        for j, names in enumerate(levels):
            codes = ",".join(str(float(code)) for code in range(len(names or [0])))
            print(f"@attribute a{j}", "numeric" if names is None else f"{{{codes}}}", file=file)
        print("@data", file=file)
        pd.DataFrame(to_codes(table, levels)).to_csv(file, header=False, index=False, na_rep="?")


def j48(datasets):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{name}.arff") for name in datasets]
        for path, dataset in zip(paths, datasets.values(), strict=True):
            write_arff(path, dataset)
        source = Path(folder, "TimeJ48.java")
        source.write_text(TIME_J48)
        output = subprocess.check_output(["java", "-cp", WEKA_JAR, source, *paths], text=True)
    return np.loadtxt(output.splitlines())


def against_j48(datasets):
    C45().fit([[0], [1]], [0, 1])
    table = pd.DataFrame(j48(datasets), index=list(datasets), columns=["J48, s", "J48 error"])
    for name, dataset in datasets.items():
        folds = [fit_fold(C45(), dataset.X, dataset.y, fold) for fold in range(FOLDS)]
        table.loc[name, ["C4.5, s", "C4.5 error"]] = np.sum(folds, axis=0) / [1, len(dataset.y)]
    totals = {column: "sum" if column.endswith(", s") else "mean" for column in table}
    large = np.array([len(dataset.y) >= 1000 for dataset in datasets.values()])
    for name, part in {
        f"all {len(table)}": table,
        f"{large.sum()} of 1,000 rows or more": table[large],
        f"{(~large).sum()} smaller": table[~large],
    }.items():
        table = pd.concat([table, part.agg(totals).to_frame(name).T])
    print(table.assign(ratio=table["J48, s"] / table["C4.5, s"]).round(4).to_string())


def against_forest(datasets):
    learners = [C45, NewId, AC2, CART, IndCART, BayesTree, Cal5, CN2, ITRule]
    rows = []
    for learner in learners:
        learner().fit([[0], [1]], [0, 1])
    for dataset in datasets.values():
        runs = [(learner(), dataset.X) for learner in learners]
        encoded = Encoder().fit(dataset.X).transform(dataset.X)
        for model, X in [*runs, (RandomForestClassifier(random_state=0), encoded)]:
            seconds, mistakes = fit_fold(model, X, dataset.y, 0)
            rows.append((type(model).__name__, seconds, mistakes / len(dataset.y[::FOLDS])))
    table = pd.DataFrame(rows, columns=["algorithm", "seconds", "error"])
    table = table.groupby("algorithm", sort=False).agg({"seconds": "sum", "error": "mean"})
    print(table.assign(share=table["seconds"] / table["seconds"].iloc[-1]).round(3).to_string())


if __name__ == "__main__":
    (against_forest if "--forest" in sys.argv else against_j48)(dict(corpus()))
