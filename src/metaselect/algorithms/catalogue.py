"""The algorithms that a config can name. Planning reads this table, so it imports no estimator."""

from dataclasses import replace
from typing import Any

from metaselect.algorithms.algorithm import BOTH_TASKS, Algorithm
from metaselect.algorithms.configurations import CONFIGURATIONS
from metaselect.algorithms.regression_configurations import REGRESSION_CONFIGURATIONS
from metaselect.algorithms.search_space import BOOSTING, KERNEL, modern
from metaselect.algorithms.series_configurations import SERIES_CONFIGURATIONS, TABLE_ALGORITHMS
from metaselect.algorithms.text_configurations import TEXT_CONFIGURATIONS

_CLASSES = ("classification",)


def _own(name: str, path: str, compiled: bool = False) -> Algorithm:
    path = f"metaselect.classifiers.{path}"
    return Algorithm(name, path, tasks=_CLASSES, needs_compiling=compiled)


def _native(name: str, path: str, compiled: bool = False, **params: Any) -> Algorithm:
    return replace(_own(name, path, compiled), params=params, input="native")


def _with_regressor(algorithm: Algorithm, path: str, **params: Any) -> Algorithm:
    return replace(algorithm, tasks=BOTH_TASKS, regressor=path, regressor_params=params)


def _by_name(*algorithms: Algorithm) -> dict[str, Algorithm]:
    return {algorithm.name: algorithm for algorithm in algorithms}


# What a study of classes runs when its config names no algorithms.
STANDARD = _by_name(
    _native("C4.5", "trees.c45.C45", compiled=True),
    _native("NewId", "trees.newid.NewId", compiled=True),
    _native("AC2", "trees.ac2.AC2", compiled=True),
    _with_regressor(
        _native("CART", "trees.cart.CART", compiled=True),
        "metaselect.classifiers.modern.regression_tree.RegressionTree",
    ),
    _native("IndCART", "trees.indcart.IndCART", compiled=True),
    _native("Cal5", "trees.cal5.Cal5", compiled=True),
    _native("CN2", "rules.cn2.CN2", compiled=True),
    _native("ITRule", "rules.itrule.ITRule", compiled=True),
    _own("Discrim", "discriminants.discrim.Discrim"),
    _own("QuaDisc", "discriminants.quadisc.QuaDisc"),
    Algorithm(
        "LogDisc", "sklearn.linear_model.LogisticRegression", {"max_iter": 300}, tasks=_CLASSES
    ),
    _own("ALLOC80", "kernels.alloc80.ALLOC80"),
    _with_regressor(
        _own("kNN", "prototypes.knn.KNN"), "metaselect.classifiers.modern.neighbours.KNNRegressor"
    ),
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
    _with_regressor(
        Algorithm("Default", "sklearn.dummy.DummyClassifier"), "sklearn.dummy.DummyRegressor"
    ),
    _with_regressor(_own("LS-SVM", "kernels.lssvm.LSSVM"), KERNEL),
    _own("SVM", "kernels.svm.SVM"),
    _with_regressor(
        Algorithm("RandomForest", "sklearn.ensemble.RandomForestClassifier"),
        "sklearn.ensemble.RandomForestRegressor",
        n_estimators=50,
        max_features=0.33,
        min_samples_leaf=2,
    ),
    _with_regressor(
        Algorithm("ExtraTrees", "sklearn.ensemble.ExtraTreesClassifier"),
        "sklearn.ensemble.ExtraTreesRegressor",
        n_estimators=50,
        max_features=0.6,
        min_samples_split=4,
    ),
    _own("GradientBoosting", "ensembles.boosting.GradientBoosting"),
)

MODERN = _by_name(*CONFIGURATIONS)

# It learns how large a blend's error is on each row, for the prediction intervals.
ERROR_SIZE = modern(
    "ErrorSize",
    BOOSTING,
    {
        "objective": "tweedie",
        "learning_rate": 0.2,
        "leaves": 6,
        "min_leaf": 40,
        "l2": 25,
        "attribute_share": 0.8,
        "features": {"max_attributes": 30},
    },
)

CATALOGUE = (
    STANDARD
    | MODERN
    | _by_name(*REGRESSION_CONFIGURATIONS, *TEXT_CONFIGURATIONS, *SERIES_CONFIGURATIONS)
    | _by_name(
        _native("NB-Forward", "bayes.weighted.WeightedNaiveBayes", search="forward"),
        _native("NB-Backward", "bayes.weighted.WeightedNaiveBayes", search="backward"),
        _native("NB-Evolutionary", "bayes.weighted.WeightedNaiveBayes", search="evolutionary"),
        _native("NB-Swarm", "bayes.weighted.WeightedNaiveBayes", search="swarm"),
    )
)

# What a study of numbers runs when its config names no algorithms.
REGRESSION = _by_name(
    *(
        CATALOGUE[name]
        for name in ("Default", "CART", "kNN", "LS-SVM", "RandomForest", "ExtraTrees")
    ),
    *(MODERN[name] for name in ("Boost-Quick", "Boost-Encoded", "Boost-Slow", "MLP-Splines")),
    *REGRESSION_CONFIGURATIONS,
)

# What the shipped study of text runs. The others learn from the text's scores.
TEXT = _by_name(
    *TEXT_CONFIGURATIONS,
    *(CATALOGUE[name] for name in ("Default", "Discrim", "LS-SVM", "ExtraTrees")),
    *(MODERN[name] for name in ("Boost-Quick", "Boost-Extra", "Splines", "MLP-Wide")),
)

# What the shipped study of time series runs.
SERIES = _by_name(*SERIES_CONFIGURATIONS, *(CATALOGUE[name] for name in TABLE_ALGORITHMS))

DEFAULT_LISTS = {"classification": STANDARD, "regression": REGRESSION}
