"""Check a model that has been read, and above all the indices that compiled code trusts."""

from typing import Any

import numpy as np
import pandas as pd

from metaselect.data.schema import Column
from metaselect.models.model import Model
from metaselect.models.storage.names import path_of, stable_name

_LIBRARY_TREE = "sklearn.tree._tree.Tree"


def checked(value: Any) -> Any:
    """Return the object, or raise ValueError if it is not safe to predict with."""
    name = stable_name(path_of(value)) or path_of(value)
    if name in _CHECKS and not _CHECKS[name](value):
        raise ValueError(f"the arrays of a {name} do not fit together")
    # A tree tests the columns of the matrix that the classifier around it makes.
    tree = getattr(value, "__dict__", {}).get("tree_")
    if stable_name(path_of(tree)) == "Tree":
        added = len(value.combinations_.weights) if value.combinations_ else 0
        if not len(value.tree_.nominal) - added == len(value.levels_) == value.n_features_in_:
            raise ValueError(f"a {name} and its tree have different attributes")
    if name.startswith("sklearn.") and not _has_its_trees_attributes(value):
        raise ValueError(f"a {name} and its trees have different attributes")
    if name.startswith("scipy.sparse.") and hasattr(value, "check_format"):
        value.check_format(full_check=True)
    return value


def check_predicts(model: Model) -> None:
    """Classify a row of gaps, which fails if a part is absent or if shapes do not agree."""
    members = model.blend.members + (model.switch.blend.members if model.switch else [])
    estimators = [fit.fitted.estimator for member in members for fit in member.fits]
    # A user's estimator is free to refuse such a row.
    if all(each is None or stable_name(path_of(each)) for each in estimators):
        schema = model.schema
        gaps = {column.name: _gap(column, schema.is_temporal) for column in schema.columns}
        if model.classify(pd.DataFrame(gaps)).scores.shape != (1, schema.target.width):
            raise ValueError("it does not give a score per class")


def _gap(column: Column, is_temporal: bool) -> Any:
    if is_temporal:
        return [np.empty(0)]
    if column.kind == "nominal":
        return pd.Categorical.from_codes([-1], dtype=column.dtype)
    return pd.array([None], "str") if column.kind == "text" else np.array([np.nan])


def _is_sound_library_tree(tree: Any) -> bool:
    size = len(tree.feature)
    tests = np.flatnonzero(tree.children_left != -1)
    return (
        0 < size == tree.node_count <= tree.capacity
        and _within(tree.feature[tests], 0, tree.n_features)
        and _within(tree.children_left[tests], tests + 1, size)
        and _within(tree.children_right[tests], tests + 1, size)
    )


def _is_sound_histogram_tree(tree: Any) -> bool:
    size, nodes = len(tree.nodes), tree.nodes
    tests = np.flatnonzero(nodes["is_leaf"] == 0)
    bitsets = nodes["bitset_idx"][tests][nodes["is_categorical"][tests] != 0]
    return (
        size > 0
        and _within(nodes["left"][tests].astype(np.int64), tests + 1, size)
        and _within(nodes["right"][tests].astype(np.int64), tests + 1, size)
        and _within(bitsets.astype(np.int64), 0, len(tree.raw_left_cat_bitsets))
        and (not len(bitsets) or tree.raw_left_cat_bitsets.shape[1:] == (8,))
    )


def _has_its_trees_attributes(estimator: Any) -> bool:
    """Return whether scikit-learn's trees test only columns that their estimator is given."""
    state = getattr(estimator, "__dict__", {})
    if path_of(state.get("tree_")) == _LIBRARY_TREE:
        return estimator.tree_.n_features == estimator.n_features_in_
    if "_predictors" not in state:
        # Fitted boosting whose trees a later release keeps elsewhere cannot be vouched for.
        is_boosting = type(estimator).__name__.startswith("HistGradientBoosting")
        return not (is_boosting and "n_features_in_" in state)
    nodes = np.concatenate([tree.nodes for trees in estimator._predictors for tree in trees])
    tests, is_nominal = nodes[nodes["is_leaf"] == 0], estimator._bin_mapper.is_categorical_
    return (
        len(is_nominal) == estimator.n_features_in_
        and _within(tests["feature_idx"], 0, len(is_nominal))
        and np.array_equal(tests["is_categorical"], is_nominal[tests["feature_idx"]])
    )


def _is_sound_spline(spline: Any) -> bool:
    return 0 <= spline.k < len(spline.t) - spline.k - 1 <= len(spline.c)


def _within(indices: np.ndarray, low: Any, end: Any) -> bool:
    return indices.dtype.kind == "i" and bool(((low <= indices) & (indices < end)).all())


def _is_sound_tree(tree: Any) -> bool:
    size = len(tree.parent)
    if not (
        tree.parent.shape == tree.attribute.shape == tree.n_keys.shape == (size,)
        and tree.counts.shape[:-1] == (size,)
        and tree.parent[0] == -1
        # Parents come first, so that every walk ends.
        and _within(tree.parent[1:], 0, np.arange(1, size))
        and _within(tree.attribute, -1, len(tree.nominal))
        and _within(tree.n_keys, tree.attribute >= 0, len(tree.keys) + 1)
        and tree.keys.shape == tree.branches.shape == (tree.n_keys.sum(),)
    ):
        return False
    n_children = np.bincount(tree.parent[1:], minlength=size)
    return _within(tree.branches, 0, np.repeat(n_children, tree.n_keys))


def _is_sound_forest(forest: Any) -> bool:
    size, n_leaves = len(forest.attribute), len(forest.shares)
    return (
        forest.attribute.shape == forest.threshold.shape == forest.missing_left.shape == (size,)
        and forest.children.shape == (size, 2)
        and (forest.roots.ndim, forest.shares.ndim) == (1, 2)
        and _within(forest.attribute, 0, forest.width)
        and _within(forest.roots, -n_leaves, size)
        and _within(forest.children, -n_leaves, size)
        # Links lead forward, so that every walk ends.
        and ((forest.children < 0) | (forest.children > np.arange(size)[:, None])).all()
    )


def _is_sound_space(space: Any) -> bool:
    from metaselect.temporal.events import EVENTS

    kind = next((kind for kind in EVENTS.values() if kind.name == space.kind), space)
    return space.centroids.shape[1:] == space.scale.shape == (len(kind.parameters),)


def _has_sound_signals(transform: Any, count: int) -> bool:
    """Return whether a transform of series says how to make each of `count` signals."""
    return (
        transform.mixtures_.shape[:-1] == (count,)
        and transform.orders_.shape == transform.dilations_.shape == (count,)
        and _within(transform.orders_, 0, 2)
        and _within(transform.dilations_, 1, 2**31)
    )


def _is_sound_rocket(rocket: Any) -> bool:
    from metaselect.classifiers.series.rocket import TAPS

    return (
        _has_sound_signals(rocket, len(rocket.biases_))
        and rocket.kernels_.shape == (*rocket.biases_.shape[:-1], 3)
        and _within(rocket.kernels_, 0, TAPS)
    )


def _is_sound_hydra(hydra: Any) -> bool:
    from metaselect.classifiers.series.hydra import RIVALS, TAPS

    count, *group = hydra.weights_.shape
    return _has_sound_signals(hydra, count) and group == [RIVALS, TAPS]


def _is_sound_shapelets(shapelets: Any) -> bool:
    from metaselect.classifiers.series.shapelets import TAPS

    return (
        _has_sound_signals(shapelets, len(shapelets.thresholds_))
        and shapelets.standardised_.shape == shapelets.orders_.shape
        and shapelets.shapelets_.shape == (*shapelets.thresholds_.shape, TAPS)
    )


_CHECKS = {
    "Rocket": _is_sound_rocket,
    "Hydra": _is_sound_hydra,
    "Shapelets": _is_sound_shapelets,
    "Tree": _is_sound_tree,
    "Forest": _is_sound_forest,
    "Space": _is_sound_space,
    # These are found only inside an estimator from outside the catalogue.
    _LIBRARY_TREE: _is_sound_library_tree,
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor": _is_sound_histogram_tree,
    "scipy.interpolate._bsplines.BSpline": _is_sound_spline,
}
