"""Convert those of scikit-learn's estimators that have a form as plain arrays."""

from typing import Any

from metaselect.models.portable.predictors import (
    Constant,
    Perceptron,
    Prior,
    Regression,
    Scaler,
    SupportVectors,
)

_FORESTS = {
    "RandomForestClassifier",
    "ExtraTreesClassifier",
    "RandomForestRegressor",
    "ExtraTreesRegressor",
}


def as_portable(name: str, fitted: Any, owner: str) -> Any:
    """Return plain arrays that predict as `fitted` does, or None if it has no such form.

    `name` is the name of its class, and `owner` the stable name of the object that holds it.
    """
    match name, owner:
        case _ if name in _FORESTS and hasattr(fitted, "estimators_"):
            return _forest_of(fitted.estimators_)
        case "DecisionTreeRegressor", "RegressionTree":
            return _forest_of([fitted])
        case "DummyRegressor", "FittedRegressor":
            return Constant(fitted.constant_.item())
        case "LogisticRegression", _ if hasattr(fitted, "coef_"):
            return Perceptron([fitted.coef_.T], [fitted.intercept_])
        case "DummyClassifier", "Fitted" if fitted.strategy == "prior":
            return Prior(fitted.class_prior_)
        # These forms hold only for the settings that their owners use.
        case "MLPClassifier", "Backprop":
            return Perceptron(fitted.coefs_, fitted.intercepts_)
        case "SVC", "SVM":
            vectors, gamma = fitted.support_vectors_, float(fitted.gamma)
            return SupportVectors(
                vectors, fitted.n_support_, fitted.dual_coef_, fitted.intercept_, gamma
            )
        case "StandardScaler", "TableClassifier":
            return Scaler(fitted.mean_, fitted.scale_)
        case "RidgeCV", "TableClassifier":
            return Regression(fitted.coef_, fitted.intercept_)
        case "SeriesRidge", "Fitted" if fitted.encoder_ is None:
            return fitted.model_
    return None


def _forest_of(trees: list[Any]) -> Any:
    from metaselect.models.portable.forest import PortableForest

    return PortableForest.of([tree.tree_ for tree in trees])
