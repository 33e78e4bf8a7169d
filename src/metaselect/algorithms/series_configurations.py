"""The algorithms for time series alone."""

from dataclasses import replace

from metaselect.algorithms.algorithm import Algorithm

RIDGE = "metaselect.classifiers.series.ridge.SeriesRidge"
FOREST = "metaselect.classifiers.series.forest.SeriesForest"


def _series(name: str, estimator: str, **params: float) -> Algorithm:
    return Algorithm(
        name,
        estimator,
        params,
        input="series",
        series_only=True,
        needs_compiling=True,
        bags=False,
        regressor_params={"task": "regression"},
    )


# They add little to SeriesRidge for their time.
_VARIANTS = (
    _series("SeriesRidge-Large", RIDGE, rocket=30000, hydra=5000, shapelets=12000, quantiles=8000),
    _series("MultiRocket-Hydra", RIDGE, rocket=20000, hydra=3000, shapelets=0, quantiles=0),
    _series("Shapelets", RIDGE, rocket=0, hydra=0, shapelets=10000, quantiles=0),
    _series("SeriesForest", FOREST, hydra=1500, shapelets=3000, trees=200, feature_share=0.03),
)

SERIES_CONFIGURATIONS = (
    _series("SeriesRidge", RIDGE),
    _series("QUANT", FOREST),
    *(replace(algorithm, needs_budget=True) for algorithm in _VARIANTS),
    Algorithm(
        "TClass",
        "metaselect.temporal.tclass.TableClassifier",
        series_only=True,
        tasks=("classification",),
        needs_compiling=True,
    ),
)

# The algorithms for tables that a study of series runs beside those, on TClass's table. They all
# have the input that TClass has, so that a race builds the table once for each fold.
TABLE_ALGORITHMS = ("Default", "LogDisc", "Discrim", "kNN", "LS-SVM", "SVM", "ExtraTrees")
