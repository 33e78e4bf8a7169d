"""The attribute-weight searches, beside wrappers that refit Naive Bayes for each candidate.

python benchmarks/weighting.py

No peer is needed. Both wrappers run the same search on the same inner folds, split in advance.
The usual one calls the estimator's `fit` and `predict_proba`; being slow, it gets only two
tables. The bare one recounts a coded matrix, with no input checks.
"""

import numpy as np
import pandas as pd
from common import DATA, cpu_seconds
from scipy.special import softmax

from metaselect.classifiers import NaiveBayes, WeightedNaiveBayes
from metaselect.classifiers.bayes.searches import SEARCHES
from metaselect.data.load import load_file

TABLES = ("cmc", "nursery", "vote", "vehicle")
WITH_USUAL = TABLES[:2]


class Refitting:
    """Stands in for the stored evidence: each candidate costs a whole cross-validation."""

    def __init__(self, probabilities, X, y, folds):
        self.probabilities = probabilities
        self.n_attributes = X.shape[1]
        self.folds = [(X[train], y[train], X[test], y[test]) for train, test in folds]
        self.candidates = 0

    def losses(self, candidates):
        self.candidates += len(candidates)
        return np.array([self._log_loss(weights) for weights in candidates])

    def losses_after(self, weights, attributes, values):
        candidates = np.tile(weights, (len(values), 1))
        candidates[np.arange(len(values)), attributes] = values
        return self.losses(candidates)

    def _log_loss(self, weights):
        of_truth = [
            self.probabilities(weights, X, y, X_test)[np.arange(len(y_test)), y_test]
            for X, y, X_test, y_test in self.folds
        ]
        return -np.log(np.concatenate(of_truth)).mean()


class BareWrapper(WeightedNaiveBayes):
    def _objective(self, matrix, y, folds, rng):
        def probabilities(weights, X, y, X_test):
            return softmax(self._learn(X, y).joint(X_test, weights), axis=1)

        self.objective_ = Refitting(probabilities, matrix, y, folds)
        return self.objective_


class UsualWrapper(WeightedNaiveBayes):
    def fit(self, X, y):
        self.table_ = X
        return super().fit(X, y)

    def _objective(self, matrix, y, folds, rng):
        def probabilities(weights, X, y, X_test):
            return NaiveBayes(weights=weights).fit(X, y).predict_proba(X_test)

        return Refitting(probabilities, self.table_, y, folds)


def timed(kind, search, X, y, repeats=1):
    return cpu_seconds(lambda: kind(search, random_state=0).fit(X, y), repeats)


def compare():
    for name in TABLES:
        data = load_file(DATA / "corpus" / f"{name}.arff")
        for search in SEARCHES:
            ours, model = timed(WeightedNaiveBayes, search, data.X, data.y, repeats=3)
            bare, wrapper = timed(BareWrapper, search, data.X, data.y)
            row = {"table": name, "search": search, "candidates": wrapper.objective_.candidates}
            row |= {"ours_ms": ours * 1000, "x_bare": bare / ours}
            same = np.allclose(model.weights_, wrapper.weights_)
            if name in WITH_USUAL:
                usual, wrapper = timed(UsualWrapper, search, data.X, data.y)
                row["x_usual"] = usual / ours
                same &= np.allclose(model.weights_, wrapper.weights_)
            yield row | {"same_weights": same}


def scale():
    files = ["corpus/letter.arff", "skin-segmentation.arff", "wide/coepra-001-train.csv"]
    for file in files:
        data = load_file(DATA / file)
        plain, _ = cpu_seconds(lambda data=data: NaiveBayes().fit(data.X, data.y))
        seconds = {s: timed(WeightedNaiveBayes, s, data.X, data.y)[0] for s in SEARCHES}
        yield {"table": file, "shape": data.X.shape, "plain": plain, **seconds}


if __name__ == "__main__":
    print(pd.DataFrame(compare()).round(1).to_string(index=False))
    print("\nCPU seconds for one fit")
    print(pd.DataFrame(scale()).round(2).to_string(index=False))
