"""Random configurations of the modern algorithms, from which the catalogue's were chosen.

A race with a long budget goes on to variants of its blend's members, from the same space.
"""

import random
from dataclasses import replace
from typing import Any

from metaselect.algorithms.algorithm import BOTH_TASKS, Algorithm

_MODERN = "metaselect.classifiers.modern"
BOOSTING = f"{_MODERN}.trees.BoostedTrees"
FOREST = f"{_MODERN}.trees.RegularisedForest"
LOGISTIC = f"{_MODERN}.linear.PenalisedLogistic"
NETWORK = f"{_MODERN}.network.MLP"
KERNEL = f"{_MODERN}.kernel.KernelRidge"

# By estimator: the values from which each parameter is drawn.
SPACES: dict[str, dict[str, tuple]] = {
    BOOSTING: {
        "learning_rate": (0.04, 0.06, 0.1, 0.1, 0.2),
        "leaves": (3, 4, 6, 10, 16, 32, 64),
        "min_leaf": (3, 10, 20, 50),
        "l2": (0.1, 1, 5, 25),
        "attribute_share": (0.15, 0.25, 0.4, 0.75),
        "row_share": (0.7, 1, 1),
        "extra_trees": (False, True),
        "smoothing": (0, 0, 5, 40),
        "bins": (40, 100, 255),
        "linear_leaves": (False, False, False, False, True),
    },
    FOREST: {
        "trees": (40, 80),
        "leaves": (64, 256),
        "min_leaf": (1, 3, 10),
        "attribute_share": (0.15, 0.3, 0.6),
        "row_share": (0.5, 0.8),
        "extra_trees": (False, True),
    },
    LOGISTIC: {"knots": (0, 4, 10)},
    NETWORK: {
        "width": (48, 96, 192),
        "depth": (1, 2, 2, 3),
        "learning_rate": (0.003, 0.006, 0.012, 0.024),
        "weight_decay": (0.03, 0.2, 1.0, 1.0),
        "dropout": (0.0, 0.15, 0.35),
        "knots": (0, 0, 4, 12),
        "patience": (4, 4, 8),
    },
    KERNEL: {
        "kernel": ("matern", "matern", "gaussian"),
        "learns_weights": (True,),
        "tuning_rows": (400, 400, 700),
        "objective": (None,),
    },
}
FEATURES: dict[str, tuple] = {
    "target_encoding": ("many", "many", "nominal", "all", "all"),
    "pairs": (0, 0, 10, 30),
    "ratios": (0, 0, 10, 30, 80),
    "max_attributes": (150, 500, 2000, 2000),
}
# What takes the place of those values, or is drawn besides, where the target is a number.
NUMBER_SPACES: dict[str, dict[str, tuple]] = {
    BOOSTING: {
        "min_leaf": (2, 5, 10, 20),
        "objective": ("squared", "squared", "log", "poisson", "tweedie"),
    },
    FOREST: {"attribute_share": (0.3, 0.6, 0.9), "objective": ("squared",)},
    LOGISTIC: {"objective": ("squared", "log", "poisson")},
    NETWORK: {
        "learning_rate": (0.003, 0.006, 0.012),
        "dropout": (0.0, 0.0, 0.1),
        "objective": ("squared", "log", "poisson"),
        "patience": (4, 8),
    },
    KERNEL: {"objective": ("squared", "squared", "log")},
}
# Boosting has the most to tune.
_TURNS = {
    "classification": (
        *(BOOSTING, NETWORK, BOOSTING, KERNEL, BOOSTING, NETWORK),
        *(BOOSTING, LOGISTIC, BOOSTING, NETWORK, BOOSTING, FOREST),
    ),
    "regression": (BOOSTING, NETWORK, KERNEL, BOOSTING, NETWORK, BOOSTING, LOGISTIC, FOREST),
}

REDRAWN = 0.35  # The chance that a variant draws a parameter anew.
FASTEST_VARIANT = 0.06  # Of boosting's learning rates. Small steps are the surest use of time.
VARIANT_COST = 1.2
# By estimator: the power of each parameter with which the time of a fit grows.
COST_POWERS = {
    BOOSTING: {"learning_rate": -0.7, "leaves": 0.35},
    FOREST: {"trees": 1.0, "leaves": 0.3},
    NETWORK: {"width": 0.6, "depth": 0.5, "patience": 0.6},
    KERNEL: {"tuning_rows": 1.5},
}


def modern(
    name: str, estimator: str, params: dict[str, Any], needs_budget: bool = False
) -> Algorithm:
    """Return a configuration of a modern estimator, with the capabilities that they all have.

    One that names an objective learns numbers alone, and one whose objective is None learns
    classes alone. Any other learns both, and numbers by squared error.
    """
    only = "regression" if params.get("objective") else "classification"
    return Algorithm(
        name,
        estimator,
        params,
        input="raw",
        tasks=(only,) if "objective" in params else BOTH_TASKS,
        is_modern=True,
        needs_budget=needs_budget,
        regressor_params={"objective": "squared"},
    )


def configuration(number: int, task: str = "classification") -> tuple[str, dict[str, Any]]:
    """Return the import path and the params of the task's configuration with this number."""
    estimator = _TURNS[task][number % len(_TURNS[task])]
    draw = random.Random(number).random

    def drawn(space: dict[str, tuple]) -> dict[str, Any]:
        return {name: values[int(draw() * len(values))] for name, values in space.items()}

    return estimator, drawn(_space(estimator, task)) | {"features": drawn(FEATURES)}


def variants(algorithm: Algorithm, task: str, count: int) -> list[Algorithm]:
    """Return up to `count` distinct variants of an algorithm, each with a few values drawn anew.

    They are named like `Boost-Quick#3`. An algorithm outside the search space has none.
    """
    if algorithm.estimator not in SPACES or not algorithm.is_modern or algorithm.tune:
        return []
    draw, found = random.Random(algorithm.name).random, [algorithm.params]

    def redrawn(params: dict[str, Any], space: dict[str, tuple]) -> dict[str, Any]:
        chosen = [name for name in space if draw() < REDRAWN]
        return params | {name: space[name][int(draw() * len(space[name]))] for name in chosen}

    for _ in range(count):
        params = redrawn(algorithm.params, _space(algorithm.estimator, task))
        params["features"] = redrawn(algorithm.params.get("features") or {}, FEATURES)
        if algorithm.estimator == BOOSTING:
            params["learning_rate"] = min(params.get("learning_rate", 1), FASTEST_VARIANT)
        if params not in found:
            found.append(params)
    names = (f"{algorithm.name}#{number}" for number in range(1, len(found)))
    return [replace(algorithm, name=n, params=p) for n, p in zip(names, found[1:], strict=True)]


def relative_cost(variant: Algorithm, origin: Algorithm) -> float:
    """Return roughly how many times as long a variant takes to fit as its origin does."""
    own, others, cost = variant.params, origin.params, VARIANT_COST
    for name, power in COST_POWERS.get(variant.estimator, {}).items():
        cost *= (own[name] / others[name]) ** power if name in own and name in others else 1
    return cost


def _space(estimator: str, task: str) -> dict[str, tuple]:
    return SPACES[estimator] | (NUMBER_SPACES[estimator] if task == "regression" else {})
