"""Boosting libraries at like settings, on a 75/25 split of every corpus table (2,400 rows at most).

Peers: pip install lightgbm
"""

from functools import partial

import numpy as np
import pandas as pd
from common import DATA, cpu_seconds
from lightgbm import LGBMClassifier
from sklearn.ensemble import HistGradientBoostingClassifier

from metaselect.classifiers import GradientBoosting
from metaselect.data.load import load_file
from metaselect.preprocessing.encoder import Encoder

SHARED = {"learning_rate": 0.15, "max_depth": 6, "random_state": 0}
MODELS = {
    "XGBoost (GradientBoosting)": GradientBoosting(rounds=70, **SHARED),
    "LightGBM": LGBMClassifier(
        n_estimators=70,
        max_bin=64,
        min_child_samples=1,
        min_child_weight=0.3,
        reg_lambda=1,
        subsample=0.8,
        subsample_freq=1,
        colsample_bytree=0.7,
        n_jobs=1,
        verbose=-1,
        **SHARED,
    ),
    "scikit-learn": HistGradientBoostingClassifier(
        max_iter=70,
        max_bins=64,
        min_samples_leaf=3,
        l2_regularization=1,
        max_features=0.7,
        **SHARED,
    ),
}


def measure(source):
    ignore = [name for name in source.ignore.split(";") if name]
    dataset = load_file(DATA / "corpus" / source.path, source.target, ignore)
    rows = np.random.default_rng(1).permutation(len(dataset.y))[:2400]
    train, test = map(dataset.take, np.split(rows, [len(rows) * 3 // 4]))
    encoder = Encoder().fit(train.X)
    data = (encoder.transform(train.X), train.y, encoder.transform(test.X))
    for name, model in MODELS.items():
        seconds, predicted = cpu_seconds(partial(fit_and_predict, model, *data))
        yield name, (predicted != test.y).mean(), seconds, len(train.y), len(dataset.target.classes)


def fit_and_predict(model, X, y, new):
    return model.fit(X, y).predict(new)


def main():
    sheet = pd.read_csv(DATA / "corpus" / "datasets.tsv", sep="\t", keep_default_na=False)
    runs = pd.DataFrame(
        [run for source in sheet.itertuples() for run in measure(source)],
        columns=["library", "error", "seconds", "rows", "classes"],
    )
    print("| Library | Mean error | Under 300 rows | 10 classes or more | CPU-seconds |")
    print("|---" * 5 + "|")
    for library, own in runs.groupby("library", sort=False):
        parts = (own, own[own.rows < 300], own[own.classes >= 10])
        errors = " | ".join(f"{part.error.mean():.4f}" for part in parts)
        print(f"| {library} | {errors} | {own.seconds.sum():.1f} |")


if __name__ == "__main__":
    main()
