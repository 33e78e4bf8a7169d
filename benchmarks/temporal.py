"""TClass against 1-nearest-neighbour with dynamic time warping: error, speed and scaling.

Needs aeon (`pip install aeon`), which may pin an older Numba: give it an environment of its own.
"""

import tracemalloc

import numpy as np
import pandas as pd
from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier
from common import DATA, cpu_seconds
from sklearn.ensemble import BaggingClassifier
from sklearn.model_selection import StratifiedKFold

from metaselect.classifiers.trees.c45 import C45
from metaselect.data.series.long_tables import from_long
from metaselect.data.series.ts_files import read_ts
from metaselect.temporal import TableClassifier, TClass, TemporalFeatures

FOLDER = DATA / "temporal"
PROBLEMS = ("BasicMotions", "GunPoint", "JapaneseVowels", "PickupGestureWiimoteZ")
SEEDS = range(5)


def dtw():
    return KNeighborsTimeSeriesClassifier(n_neighbors=1, distance="dtw")


def trial(model, train, test):
    """Error in percent, and the CPU seconds to fit and predict."""
    seconds, predicted = cpu_seconds(lambda: model.fit(*train).predict(test[0]))
    return 100 * np.mean(predicted != test[1]), seconds


def made(n, length, seed):
    """Cylinders, bells and funnels of any length, in unit noise."""
    rng = np.random.default_rng(seed)
    y, time = np.arange(n) % 3, np.linspace(0, 1, length)
    start, span = rng.uniform(0.125, 0.25, (n, 1)), rng.uniform(0.25, 0.75, (n, 1))
    ramp = (time - start) / span
    shape = np.choose(y[:, None], [1, ramp, 1 - ramp]) * ((ramp >= 0) & (ramp <= 1))
    return (rng.normal(6, 1, (n, 1)) * shape + rng.normal(size=(n, length)))[:, None], y


def cylinder_bell_funnel():
    series = from_long(
        pd.read_csv(FOLDER / "cbf.csv"), series="series", time="time", target="class"
    )
    X, y = series.X, series.labels.astype(str)
    classifiers = {
        "TClass": TableClassifier(random_state=0),
        "C4.5": C45(),
        "bagged C4.5": BaggingClassifier(C45(), random_state=0),
    }
    wrong = {}
    for kind in ("extended", "basic"):
        for train, test in StratifiedKFold(10, shuffle=True, random_state=0).split(X, y):
            features = TemporalFeatures(global_features=kind, random_state=0)
            table = features.fit_transform(X.iloc[train], y[train])
            unseen = features.transform(X.iloc[test])
            for name, classifier in classifiers.items():
                mistakes = classifier.fit(table, y[train]).predict(unseen) != y[test]
                wrong.setdefault(kind, {}).setdefault(name, []).extend(mistakes)
    return pd.DataFrame(wrong).map(lambda mistakes: 100 * np.mean(mistakes))


def archive():
    rows = {}
    for name in PROBLEMS:
        files = [read_ts(FOLDER / f"{name}_{part}.ts") for part in ("TRAIN", "TEST")]
        parts = [([np.stack(row) for row in f.X.to_numpy()], f.labels.astype(str)) for f in files]
        errors, seconds = np.transpose([trial(TClass(random_state=s), *parts) for s in SEEDS])
        peer_error, peer_seconds = trial(dtw(), *parts)
        rows[name] = {
            "TClass %": errors.mean(),
            "best seed": errors.min(),
            "worst seed": errors.max(),
            "DTW %": peer_error,
            "TClass s": seconds.mean(),
            "DTW s": peer_seconds,
        }
    table = pd.DataFrame(rows).T
    table.loc["mean"] = table[["TClass %", "DTW %"]].mean()
    return table


def speed():
    rows = {}
    for length in (125, 250, 500, 1000, 2000):
        parts = made(40, length, 1), made(40, length, 2)
        ours, peer = trial(TClass(random_state=0), *parts)[1], trial(dtw(), *parts)[1]
        rows[length] = {"TClass s": ours, "DTW s": peer, "ratio": peer / ours}
    return pd.DataFrame(rows).T


def scaling():
    rows = {}
    for n, length in ((40, 10_000), (40, 100_000), (400, 1000), (4000, 1000)):
        data = made(n, length, 1)
        seconds = trial(TClass(random_state=0), data, data)[1]
        tracemalloc.start()
        TClass(random_state=0).fit(*data)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        rows[n, length] = {"s": seconds, "peak MB": peak / 1e6}
    return pd.DataFrame(rows).T


if __name__ == "__main__":
    # Both sides compile before they are timed, for arrays and for lists.
    X, y = made(9, 30, 0)
    for warm in ((X, y), ([series[:, i:].copy() for i, series in enumerate(X)], y)):
        trial(TClass(), warm, warm)
        trial(dtw(), warm, warm)
    for title, measure in {
        "Ten-fold error on cbf.csv, in percent, by global features": cylinder_bell_funnel,
        "The archive's own splits": archive,
        "40 training and 40 test series, by length": speed,
        "Fit and predict, by number of series and length": scaling,
    }.items():
        print(f"\n{title}\n{measure().round(2).to_string(na_rep='')}", flush=True)
