"""List what a stored scikit-learn estimator may hold, beyond the types that skops trusts.

A file can call any type or function that it may name, with arguments of its choice. So those that
predicting does not need are never built, and the rest do nothing but arithmetic.

Many of these names are private to scikit-learn. If a release renames one, its estimators hold a
type that is not listed here, and their files open only with `--trust`, as saving them then says.
"""

from collections.abc import Collection
from typing import Any

_KERNELS = (
    "CompoundKernel ConstantKernel DotProduct ExpSineSquared Exponentiation Matern PairwiseKernel "
    "Product RBF RationalQuadratic Sum WhiteKernel"
)

TRUSTED = {
    "collections.OrderedDict",
    "functools.partial",  # The function inside it must be trusted too.
    "numpy.dtype",
    "numpy.mean",
    "scipy._lib.array_api_compat.numpy._aliases.asarray",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.calibration._TemperatureScaling",
    "sklearn.cluster._bisect_k_means._BisectingTree",
    "sklearn.gaussian_process._gpc._BinaryGaussianProcessClassifierLaplace",
    *(f"sklearn.gaussian_process.kernels.{name}" for name in _KERNELS.split()),
    "sklearn.multiclass._ConstantPredictor",
    "sklearn.utils._bunch.Bunch",
    "sklearn.utils.validation.check_array",
    # Compiled code follows the indices in these without looking, so `checks` verifies them.
    "scipy.interpolate._bsplines.BSpline",
    "scipy.sparse._csc.csc_array",
    "scipy.sparse._csc.csc_matrix",
    "scipy.sparse._csr.csr_array",
    "scipy.sparse._csr.csr_matrix",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.tree._tree.Tree",
}

# Attributes that serve only in fitting: scorers, splitters, optimisers and the values to try.
_FOR_FITTING = {
    "_checked_cv_orig",
    "_curve_scorer",
    "_kmeans_single",
    "_optimizer",
    "_scorer",
    "cv",
    "param_distributions",
    "score_func",
    "scorer_",
    "scoring",
}
_FOR_SEARCH_TREE = {"_fit_method", "_fit_X", "_tree"}


def is_left_unread(module: str, attribute: str, stored: Collection[str]) -> bool:
    """Return whether an object that has the `stored` attributes is loaded without this one."""
    if module.startswith("sklearn.neighbors.") and attribute == "_tree":
        return _FOR_SEARCH_TREE.issubset(stored)  # Or else `restore` could not make it again.
    return module.startswith("sklearn.") and attribute in _FOR_FITTING


def restore(estimator: Any) -> None:
    """Make again, from plain data, the two objects that are left unread but serve in predicting."""
    state = getattr(estimator, "__dict__", {})
    lacks_tree = _FOR_SEARCH_TREE.issubset(state) and estimator._tree is None
    if lacks_tree and estimator._fit_method in ("kd_tree", "ball_tree"):
        from sklearn.neighbors import BallTree, KDTree

        estimator._tree = (KDTree if estimator._fit_method == "kd_tree" else BallTree)(
            estimator._fit_X,
            estimator.leaf_size,
            metric=estimator.effective_metric_,
            **estimator.effective_metric_params_,
        )
    if "_curve_scorer" in state and estimator._curve_scorer is None:
        # TunedThresholdClassifierCV asks it which class is positive.
        estimator._curve_scorer = type(estimator)._get_curve_scorer(estimator)
