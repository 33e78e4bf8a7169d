"""The algorithms that a config can name. Planning reads this table, so it imports no estimator."""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Entry:
    estimator: str  # An import path.
    params: dict[str, Any] = field(default_factory=dict)
    # "encoded" is an imputed, one-hot, standardised matrix; "native" is the typed DataFrame.
    input: Literal["encoded", "native"] = "encoded"
    series_only: bool = False


def _own(path: str, **params: Any) -> Entry:
    return Entry(f"metaselect.classifiers.{path}", params)


def _native(path: str, **params: Any) -> Entry:
    return Entry(f"metaselect.classifiers.{path}", params, input="native")


# What a study runs when its config names no algorithms, and what advice chooses from.
STANDARD: dict[str, Entry] = {
    "C4.5": _native("trees.c45.C45"),
    "NewId": _native("trees.newid.NewId"),
    "AC2": _native("trees.ac2.AC2"),
    "CART": _native("trees.cart.CART"),
    "IndCART": _native("trees.indcart.IndCART"),
    "Cal5": _native("trees.cal5.Cal5"),
    "CN2": _native("rules.cn2.CN2"),
    "ITRule": _native("rules.itrule.ITRule"),
    "Discrim": _own("discriminants.discrim.Discrim"),
    "QuaDisc": _own("discriminants.quadisc.QuaDisc"),
    "LogDisc": Entry("sklearn.linear_model.LogisticRegression", {"max_iter": 300}),
    "ALLOC80": _own("kernels.alloc80.ALLOC80"),
    "kNN": _own("prototypes.knn.KNN"),
    "SMART": _own("discriminants.smart.SMART"),
    "BayesTree": _native("trees.bayes_tree.BayesTree"),
    "CASTLE": _native("networks.castle.CASTLE"),
    "DIPOL92": _own("discriminants.dipol.DIPOL92"),
    "RBF": _own("neural.rbf.RBF"),
    "LVQ": _own("prototypes.lvq.LVQ"),
    "Backprop": _own("neural.backprop.Backprop"),
    "Kohonen": _own("prototypes.kohonen.Kohonen"),
    "Cascade": _own("neural.cascade.Cascade"),
    "NaiveBayes": _native("bayes.naive.NaiveBayes"),
    "Default": Entry("sklearn.dummy.DummyClassifier"),
    "LS-SVM": _own("kernels.lssvm.LSSVM"),
    "SVM": _own("kernels.svm.SVM"),
    "RandomForest": Entry("sklearn.ensemble.RandomForestClassifier"),
    "ExtraTrees": Entry("sklearn.ensemble.ExtraTreesClassifier"),
    "GradientBoosting": _own("ensembles.boosting.GradientBoosting"),
}

CATALOGUE: dict[str, Entry] = {
    **STANDARD,
    "NB-Forward": _native("bayes.weighted.WeightedNaiveBayes", search="forward"),
    "NB-Backward": _native("bayes.weighted.WeightedNaiveBayes", search="backward"),
    "NB-Evolutionary": _native("bayes.weighted.WeightedNaiveBayes", search="evolutionary"),
    "NB-Swarm": _native("bayes.weighted.WeightedNaiveBayes", search="swarm"),
    "TClass": Entry("metaselect.temporal.tclass.TableClassifier", series_only=True),
}
