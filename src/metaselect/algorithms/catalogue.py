"""The algorithms that a config can name. Planning reads this table, so it imports no estimator."""

from dataclasses import replace
from typing import Any

from metaselect.algorithms.algorithm import Algorithm
from metaselect.algorithms.configurations import CONFIGURATIONS


def _own(name: str, path: str, compiled: bool = False) -> Algorithm:
    return Algorithm(name, f"metaselect.classifiers.{path}", needs_compiling=compiled)


def _native(name: str, path: str, compiled: bool = False, **params: Any) -> Algorithm:
    return replace(_own(name, path, compiled), params=params, input="native")


def _by_name(*algorithms: Algorithm) -> dict[str, Algorithm]:
    return {algorithm.name: algorithm for algorithm in algorithms}


# What a study runs when its config names no algorithms.
STANDARD = _by_name(
    _native("C4.5", "trees.c45.C45", compiled=True),
    _native("NewId", "trees.newid.NewId", compiled=True),
    _native("AC2", "trees.ac2.AC2", compiled=True),
    _native("CART", "trees.cart.CART", compiled=True),
    _native("IndCART", "trees.indcart.IndCART", compiled=True),
    _native("Cal5", "trees.cal5.Cal5", compiled=True),
    _native("CN2", "rules.cn2.CN2", compiled=True),
    _native("ITRule", "rules.itrule.ITRule", compiled=True),
    _own("Discrim", "discriminants.discrim.Discrim"),
    _own("QuaDisc", "discriminants.quadisc.QuaDisc"),
    Algorithm("LogDisc", "sklearn.linear_model.LogisticRegression", {"max_iter": 300}),
    _own("ALLOC80", "kernels.alloc80.ALLOC80"),
    _own("kNN", "prototypes.knn.KNN"),
    _own("SMART", "discriminants.smart.SMART"),
    _native("BayesTree", "trees.bayes_tree.BayesTree", compiled=True),
    _native("CASTLE", "bayes.castle.CASTLE", compiled=True),
    _own("DIPOL92", "discriminants.dipol.DIPOL92"),
    _own("RBF", "neural.rbf.RBF"),
    _own("LVQ", "prototypes.lvq.LVQ", compiled=True),
    _own("Backprop", "neural.backprop.Backprop"),
    _own("Kohonen", "prototypes.kohonen.Kohonen"),
    _own("Cascade", "neural.cascade.Cascade"),
    _native("NaiveBayes", "bayes.naive.NaiveBayes"),
    Algorithm("Default", "sklearn.dummy.DummyClassifier"),
    _own("LS-SVM", "kernels.lssvm.LSSVM"),
    _own("SVM", "kernels.svm.SVM"),
    Algorithm("RandomForest", "sklearn.ensemble.RandomForestClassifier"),
    Algorithm("ExtraTrees", "sklearn.ensemble.ExtraTreesClassifier"),
    _own("GradientBoosting", "ensembles.boosting.GradientBoosting"),
)

MODERN = _by_name(*CONFIGURATIONS)

# It learns how large a blend's error is on each row, for the prediction intervals.
ERROR_SIZE = Algorithm("ErrorSize", "sklearn.dummy.DummyRegressor", input="raw")

CATALOGUE = (
    STANDARD
    | MODERN
    | _by_name(
        _native("NB-Forward", "bayes.weighted.WeightedNaiveBayes", search="forward"),
        _native("NB-Backward", "bayes.weighted.WeightedNaiveBayes", search="backward"),
        _native("NB-Evolutionary", "bayes.weighted.WeightedNaiveBayes", search="evolutionary"),
        _native("NB-Swarm", "bayes.weighted.WeightedNaiveBayes", search="swarm"),
        Algorithm(
            "TClass",
            "metaselect.temporal.tclass.TableClassifier",
            series_only=True,
            needs_compiling=True,
        ),
    )
)
