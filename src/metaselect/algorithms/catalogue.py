"""The algorithms that a config can name. Planning reads this table, so it imports no estimator."""

from typing import Any

from metaselect.algorithms.algorithm import Algorithm
from metaselect.algorithms.search_space import configuration


def _own(name: str, path: str, **params: Any) -> Algorithm:
    return Algorithm(name, f"metaselect.classifiers.{path}", params)


def _native(name: str, path: str, **params: Any) -> Algorithm:
    return Algorithm(name, f"metaselect.classifiers.{path}", params, input="native")


def _modern(name: str, number: int) -> Algorithm:
    return Algorithm(name, *configuration(number), input="raw")


def _by_name(*algorithms: Algorithm) -> dict[str, Algorithm]:
    return {algorithm.name: algorithm for algorithm in algorithms}


# What a study runs when its config names no algorithms.
STANDARD = _by_name(
    _native("C4.5", "trees.c45.C45"),
    _native("NewId", "trees.newid.NewId"),
    _native("AC2", "trees.ac2.AC2"),
    _native("CART", "trees.cart.CART"),
    _native("IndCART", "trees.indcart.IndCART"),
    _native("Cal5", "trees.cal5.Cal5"),
    _native("CN2", "rules.cn2.CN2"),
    _native("ITRule", "rules.itrule.ITRule"),
    _own("Discrim", "discriminants.discrim.Discrim"),
    _own("QuaDisc", "discriminants.quadisc.QuaDisc"),
    Algorithm("LogDisc", "sklearn.linear_model.LogisticRegression", {"max_iter": 300}),
    _own("ALLOC80", "kernels.alloc80.ALLOC80"),
    _own("kNN", "prototypes.knn.KNN"),
    _own("SMART", "discriminants.smart.SMART"),
    _native("BayesTree", "trees.bayes_tree.BayesTree"),
    _native("CASTLE", "bayes.castle.CASTLE"),
    _own("DIPOL92", "discriminants.dipol.DIPOL92"),
    _own("RBF", "neural.rbf.RBF"),
    _own("LVQ", "prototypes.lvq.LVQ"),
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

# The configurations of search_space.py that earned a place, by their numbers there.
MODERN = _by_name(
    _modern("Boost-Quick", 56),
    _modern("Boost-Encoded", 16),
    _modern("Boost-Deep", 36),
    _modern("Boost-Shallow", 62),
    _modern("Boost-Pairs", 40),
    _modern("Boost-Extra", 48),
    _modern("Boost-ExtraDeep", 2),
    _modern("Forest-Regular", 13),
    _modern("Forest-Extra", 53),
    _modern("Logistic-Ratios", 3),
    _modern("Logistic-Pairs", 59),
    _modern("Splines", 11),
    _modern("MLP-Wide", 15),
    _modern("MLP-Deep", 1),
    _modern("MLP-Splines", 63),
)

CATALOGUE = (
    STANDARD
    | MODERN
    | _by_name(
        _native("NB-Forward", "bayes.weighted.WeightedNaiveBayes", search="forward"),
        _native("NB-Backward", "bayes.weighted.WeightedNaiveBayes", search="backward"),
        _native("NB-Evolutionary", "bayes.weighted.WeightedNaiveBayes", search="evolutionary"),
        _native("NB-Swarm", "bayes.weighted.WeightedNaiveBayes", search="swarm"),
        Algorithm("TClass", "metaselect.temporal.tclass.TableClassifier", series_only=True),
    )
)
