"""The algorithms that learn from the n-grams of free text themselves."""

from dataclasses import replace
from typing import Any

from metaselect.algorithms.algorithm import Algorithm
from metaselect.algorithms.search_space import modern


def _of_ngrams(name: str, estimator: str, **params: Any) -> Algorithm:
    algorithm = modern(name, f"metaselect.classifiers.modern.ngrams.{estimator}", params)
    return replace(algorithm, tasks=("classification",), bags=False, regressor_params={})


TEXT_CONFIGURATIONS = (
    _of_ngrams("Text-Linear", "NGramNetwork", width=0, emphasis=0.5, dropout=0.3),
    _of_ngrams("Text-Plain", "NGramNetwork", width=0, emphasis=0.0, dropout=0.3),
    _of_ngrams("Text-Narrow", "NGramNetwork", width=64, emphasis=0.5, dropout=0.5),
    _of_ngrams("Text-Network", "NGramNetwork", width=128, emphasis=0.35, dropout=0.6, passes=10),
    _of_ngrams("Text-Long", "NGramNetwork", width=128, emphasis=0.0, dropout=0.7, passes=14),
    _of_ngrams("Text-Bayes", "NGramBayes"),
)
