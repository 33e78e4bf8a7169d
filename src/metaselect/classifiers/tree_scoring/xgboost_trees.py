"""Reading the trees of an XGBoost model that tests numbers alone, from its documented JSON."""

import json
from typing import Any

import numpy as np
import xgboost

from metaselect.classifiers.tree_scoring.scorer import (
    Leaves,
    Splits,
    TreeScorer,
    require,
    starts_of,
)


def xgboost_scorer(booster: xgboost.Booster) -> TreeScorer:
    """Return a scorer that gives the margins that XGBoost would."""
    trees = _trees_of(json.loads(booster.save_raw("json")))

    def joined(key: str, dtype: Any = np.int64) -> np.ndarray:
        return np.concatenate([tree[key] for tree in trees]).astype(dtype)

    sizes = [len(tree["left_children"]) for tree in trees]
    tree, starts = np.repeat(np.arange(len(trees)), sizes), starts_of(sizes)
    first, left, right = starts[tree], joined("left_children"), joined("right_children")
    tests, ends = np.flatnonzero(left >= 0), np.flatnonzero(left < 0)
    require((np.minimum(left, right)[tests] + first[tests] > tests).all())
    # A leaf keeps the number of the highest node from which the way to it always goes left.
    highest = np.arange(len(tree))
    highest[(first + left)[tests]] = tests
    while (highest != highest[highest]).any():
        highest = highest[highest]

    conditions = joined("split_conditions", np.float32)  # At a leaf, this is its value.
    values = np.zeros_like(conditions)
    values[highest[ends]] = conditions[ends]
    splits = Splits(
        tree=tree[tests],
        feature=joined("split_indices")[tests],
        source=(highest - first)[tests],
        target=right[tests],
        threshold=np.nextafter(conditions[tests], np.float32(-np.inf)),
        gaps_left=joined("default_left", bool)[tests],
        is_nominal=np.zeros(len(tests), bool),
        left_codes=np.zeros((0, 0), bool),
    )
    base = _base_margins(booster)
    return TreeScorer(splits, Leaves(starts, values), base, booster.num_features())


def _trees_of(model: dict[str, Any]) -> list[dict[str, Any]]:
    return model["learner"]["gradient_booster"]["model"]["trees"]


def _base_margins(booster: xgboost.Booster) -> np.ndarray:
    """Return the margins before any tree, to the last bit, as those of trees that add nothing."""
    model = json.loads(booster[:1].save_raw("json"))
    for tree in _trees_of(model):
        tree["split_conditions"] = [0.0] * len(tree["split_conditions"])
    empty = xgboost.Booster({"nthread": 1}, model_file=bytearray(json.dumps(model), "ascii"))
    row = np.zeros((1, booster.num_features()), np.float32)
    return empty.inplace_predict(row, predict_type="margin").ravel()
