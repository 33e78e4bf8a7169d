"""The algorithms for time series alone."""

from metaselect.algorithms.algorithm import Algorithm

SERIES_CONFIGURATIONS = (
    Algorithm(
        "TClass",
        "metaselect.temporal.tclass.TableClassifier",
        series_only=True,
        tasks=("classification",),
        needs_compiling=True,
    ),
)

# The algorithms for tables that a study of series runs beside those, on TClass's table.
TABLE_ALGORITHMS = ("Default", "LogDisc", "LS-SVM", "ExtraTrees")
