"""The configurations of the modern algorithms that learn numbers alone."""

from metaselect.algorithms.search_space import BOOSTING, KERNEL, LOGISTIC, NETWORK, modern

REGRESSION_CONFIGURATIONS = (
    modern(
        "Linear",
        LOGISTIC,
        {
            "objective": "squared",
            "knots": 0,
            "features": {
                "target_encoding": "many",
                "pairs": 0,
                "ratios": 0,
                "max_attributes": 2000,
            },
        },
    ),
    modern(
        "Splines-Poisson",
        LOGISTIC,
        {
            "objective": "poisson",
            "knots": 6,
            "features": {
                "target_encoding": "nominal",
                "pairs": 0,
                "ratios": 0,
                "max_attributes": 2000,
            },
        },
    ),
    modern(
        "Boost-Log",
        BOOSTING,
        {
            "objective": "log",
            "learning_rate": 0.1,
            "leaves": 8,
            "min_leaf": 5,
            "l2": 1,
            "attribute_share": 0.5,
            "row_share": 0.8,
            "extra_trees": False,
            "features": {
                "target_encoding": "nominal",
                "pairs": 0,
                "ratios": 10,
                "max_attributes": 500,
            },
        },
    ),
    modern(
        "Boost-Poisson",
        BOOSTING,
        {
            "objective": "poisson",
            "learning_rate": 0.1,
            "leaves": 16,
            "min_leaf": 10,
            "l2": 5,
            "attribute_share": 0.5,
            "row_share": 1,
            "extra_trees": False,
            "features": {"target_encoding": "many", "pairs": 0, "ratios": 0, "max_attributes": 500},
        },
    ),
    modern(
        "Boost-Tweedie",
        BOOSTING,
        {
            "objective": "tweedie",
            "learning_rate": 0.1,
            "leaves": 32,
            "min_leaf": 5,
            "l2": 1,
            "attribute_share": 0.8,
            "row_share": 1,
            "extra_trees": True,
            "features": {
                "target_encoding": "nominal",
                "pairs": 10,
                "ratios": 10,
                "max_attributes": 500,
            },
        },
    ),
    modern(
        "Kernel-Weighted",
        KERNEL,
        {
            "objective": "squared",
            "kernel": "matern",
            "learns_weights": True,
            "features": {"target_encoding": "many", "pairs": 0, "ratios": 0, "max_attributes": 100},
        },
    ),
    modern(
        "Kernel-Log",
        KERNEL,
        {
            "objective": "log",
            "kernel": "matern",
            "learns_weights": True,
            "features": {
                "target_encoding": "nominal",
                "pairs": 0,
                "ratios": 0,
                "max_attributes": 100,
            },
        },
    ),
    modern(
        "MLP-Smooth",
        NETWORK,
        {
            "objective": "squared",
            "width": 96,
            "depth": 2,
            "learning_rate": 0.012,
            "weight_decay": 0.1,
            "dropout": 0,
            "knots": 0,
            "features": {"target_encoding": "many", "pairs": 0, "ratios": 0, "max_attributes": 500},
        },
    ),
    modern(
        "MLP-Poisson",
        NETWORK,
        {
            "objective": "poisson",
            "width": 96,
            "depth": 2,
            "learning_rate": 0.005,
            "weight_decay": 0.2,
            "dropout": 0,
            "knots": 6,
            "features": {
                "target_encoding": "nominal",
                "pairs": 0,
                "ratios": 0,
                "max_attributes": 500,
            },
        },
    ),
)
