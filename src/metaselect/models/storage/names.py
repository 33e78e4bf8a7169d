"""The classes that a model file may hold, under names that never change.

Where a class moves or is renamed, change its path here and leave its name. Where it gains an
attribute, a class-level default serves the files that lack it.
"""

import importlib
from functools import cache, cached_property
from types import ModuleType
from typing import Any

# The stable name, and where the class is today, below `metaselect`.
CLASSES = {
    "Model": "models.model.Model",
    "Classes": "targets.classes.target.Classes",
    "OperatingPoint": "targets.classes.operating_point.OperatingPoint",
    "Threshold": "targets.classes.operating_point.Threshold",
    "Numbers": "targets.numbers.target.Numbers",
    "LinearCalibration": "targets.numbers.calibration.LinearCalibration",
    "Conformal": "targets.numbers.conformal.Conformal",
    "Intervals": "models.intervals.Intervals",
    "Schema": "data.schema.Schema",
    "Column": "data.schema.Column",
    "Source": "data.schema.Source",
    "Notation": "data.schema.Notation",
    "Distribution": "models.profile.Distribution",
    "Blend": "models.blend.Blend",
    "Member": "models.members.Member",
    "Switch": "models.switch.Switch",
    "KnownKeys": "models.familiarity.KnownKeys",
    "KnownPeriod": "models.familiarity.KnownPeriod",
    "KnownRegion": "models.familiarity.KnownRegion",
    "FoldModel": "models.members.FoldModel",
    "Calibration": "targets.classes.calibration.Calibration",
    "RawEncoder": "preprocessing.raw.RawEncoder",
    "Features": "preprocessing.features.Features",
    "DenseEncoder": "preprocessing.dense.DenseEncoder",
    "SeriesEncoder": "preprocessing.series.SeriesEncoder",
    "TargetEncoder": "preprocessing.target_encoding.TargetEncoder",
    "WordEncoder": "models.storage.word_encoder.WordEncoder",
    "TextEncoder": "preprocessing.text.encoder.TextEncoder",
    "TextColumns": "preprocessing.text.columns.TextColumns",
    "NGramNetwork": "classifiers.modern.ngrams.NGramNetwork",
    "NGramBayes": "classifiers.modern.ngrams.NGramBayes",
    "BoostedTrees": "classifiers.modern.trees.BoostedTrees",
    "RegularisedForest": "classifiers.modern.trees.RegularisedForest",
    "PenalisedLogistic": "classifiers.modern.linear.PenalisedLogistic",
    "MLP": "classifiers.modern.network.MLP",
    "Objective": "classifiers.modern.objectives.Objective",
    "KernelRidge": "classifiers.modern.kernel.KernelRidge",
    "KNNRegressor": "classifiers.modern.neighbours.KNNRegressor",
    "RegressionTree": "classifiers.modern.regression_tree.RegressionTree",
    "Fitted": "evaluation.fitting.Fitted",
    "FittedRegressor": "evaluation.fitting.FittedRegressor",
    "Preparation": "preprocessing.preparation.Preparation",
    "Encoder": "preprocessing.encoder.Encoder",
    "StandIns": "preprocessing.unseen.UnseenValueAverager",
    "Forest": "models.portable.forest.PortableForest",
    "Perceptron": "models.portable.predictors.Perceptron",
    "Prior": "models.portable.predictors.Prior",
    "Constant": "models.portable.predictors.Constant",
    "Regression": "models.portable.predictors.Regression",
    "Scaler": "models.portable.predictors.Scaler",
    "SupportVectors": "models.portable.predictors.SupportVectors",
    "AC2": "classifiers.trees.ac2.AC2",
    "ALLOC80": "classifiers.kernels.alloc80.ALLOC80",
    "Backprop": "classifiers.neural.backprop.Backprop",
    "BayesTree": "classifiers.trees.bayes_tree.BayesTree",
    "C45": "classifiers.trees.c45.C45",
    "CART": "classifiers.trees.cart.CART",
    "CASTLE": "classifiers.bayes.castle.CASTLE",
    "CN2": "classifiers.rules.cn2.CN2",
    "Cal5": "classifiers.trees.cal5.Cal5",
    "Cascade": "classifiers.neural.cascade.Cascade",
    "DIPOL92": "classifiers.discriminants.dipol.DIPOL92",
    "Discrim": "classifiers.discriminants.discrim.Discrim",
    "GradientBoosting": "classifiers.ensembles.boosting.GradientBoosting",
    "Hyperplanes": "classifiers.discriminants.dipol.Hyperplanes",
    "ITRule": "classifiers.rules.itrule.ITRule",
    "IndCART": "classifiers.trees.indcart.IndCART",
    "KNN": "classifiers.prototypes.knn.KNN",
    "Kohonen": "classifiers.prototypes.kohonen.Kohonen",
    "LSSVM": "classifiers.kernels.lssvm.LSSVM",
    "LVQ": "classifiers.prototypes.lvq.LVQ",
    "Likelihoods": "classifiers.bayes.likelihoods.Likelihoods",
    "NaiveBayes": "classifiers.bayes.naive.NaiveBayes",
    "NewId": "classifiers.trees.newid.NewId",
    "Projection": "classifiers.geometry.Projection",
    "QuaDisc": "classifiers.discriminants.quadisc.QuaDisc",
    "RBF": "classifiers.neural.rbf.RBF",
    "Rule": "classifiers.rules.rule.ConjunctiveRule",
    "SMART": "classifiers.discriminants.smart.SMART",
    "SVM": "classifiers.kernels.svm.SVM",
    "Term": "classifiers.discriminants.smart.Term",
    "Combinations": "classifiers.trees.combinations.Combinations",
    "Tree": "classifiers.trees.tree.Tree",
    "WeightedNaiveBayes": "classifiers.bayes.weighted.WeightedNaiveBayes",
    "SeriesRidge": "classifiers.series.ridge.SeriesRidge",
    "SeriesForest": "classifiers.series.forest.SeriesForest",
    "SeriesFeatures": "classifiers.series.features.SeriesFeatures",
    "LinearSeriesModel": "classifiers.series.linear.LinearSeriesModel",
    "Rocket": "classifiers.series.rocket.Rocket",
    "Hydra": "classifiers.series.hydra.Hydra",
    "Shapelets": "classifiers.series.shapelets.Shapelets",
    "IntervalQuantiles": "classifiers.series.quantiles.IntervalQuantiles",
    "Space": "temporal.spaces.Space",
    "Summariser": "temporal.summaries.Summariser",
    "TClass": "temporal.tclass.TClass",
    "TableClassifier": "temporal.tclass.TableClassifier",
    "TemporalFeatures": "temporal.features.TemporalFeatures",
    "View": "temporal.views.View",
}

# By class: an attribute's name in files, and its name in the code, where the two differ.
RENAMED: dict[str, dict[str, str]] = {}

_BY_PATH = {f"metaselect.{path}": name for name, path in CLASSES.items()}


class UnknownClassError(Exception):
    """A file names a class that only a later release has."""


def stable_name(path: str) -> str | None:
    """Return the name in files of the class with this import path, if it is one of ours."""
    return _BY_PATH.get(path)


def path_of(value: Any) -> str:
    """Return the import path of a value's class."""
    return f"{type(value).__module__}.{type(value).__qualname__}"


@cache
def class_named(name: str) -> Any:
    """Return the class that has this name in files."""
    if name not in CLASSES:
        raise UnknownClassError(name)
    module, _, attribute = CLASSES[name].rpartition(".")
    return getattr(import_module(f"metaselect.{module}"), attribute)


def import_module(name: str) -> ModuleType:
    """Import a module that a file needs. Any failure is an ImportError, and no fault of the file.

    Without OpenMP, LightGBM raises an OSError and XGBoost a ValueError.
    """
    try:
        return importlib.import_module(name)
    except (OSError, ValueError) as error:
        raise ImportError(" ".join(str(error).split())) from error


def state_of(name: str, value: Any) -> dict[str, Any]:
    """Return an object's attributes by their names in files, without its cached properties."""
    stored = {today: then for then, today in RENAMED.get(name, {}).items()}
    attributes = value._asdict() if hasattr(value, "_asdict") else vars(value)
    return {
        stored.get(key, key): item
        for key, item in attributes.items()
        if not isinstance(getattr(type(value), key, None), cached_property)
    }


def in_todays_names(name: str, state: dict[str, Any]) -> dict[str, Any]:
    """Return a stored state with its attributes under their names in the code."""
    return {RENAMED.get(name, {}).get(key, key): item for key, item in state.items()}


def build(name: str, state: dict[str, Any]) -> Any:
    """Return the object that has this state. None of its methods is run."""
    cls, attributes = class_named(name), in_todays_names(name, state)
    if issubclass(cls, tuple):
        return cls(**attributes)
    value = object.__new__(cls)
    vars(value).update(attributes)
    return value
