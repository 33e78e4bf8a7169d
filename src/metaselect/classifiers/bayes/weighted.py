"""Naive Bayes with attribute weights chosen by inner cross-validation."""

from numbers import Integral
from typing import Any, Self, get_args

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from metaselect.classifiers.bayes.naive import NaiveBayes
from metaselect.classifiers.bayes.objective import Objective, Scoring
from metaselect.classifiers.bayes.searches import SEARCHES, SearchBudget
from metaselect.numerics.dependence import Dependence
from metaselect.numerics.resampling import Masks, k_fold


class WeightedNaiveBayes(NaiveBayes):
    """Scores a class by log P(c) + Σ wⱼ log P(xⱼ | c), with each wⱼ between 0 and 1.

    Parameters
    ----------
    search : {"forward", "backward", "evolutionary", "swarm"}
    scoring : {"log_loss", "error"}
        What the search minimises, by cross-validation within the training rows.
    folds : int
        The number of inner folds.
    max_rounds : int
        The most weights that the forward or backward search changes.
    population, generations : int
        The size and length of the evolutionary or swarm search.
    alpha : float
        As in `NaiveBayes`.
    random_state : int, optional

    Attributes
    ----------
    weights_ : array of shape (n_features,)
        The weights found. `attribute_weights()` gives them by name.

    References
    ----------
    Kohavi and John (1997). Wrappers for feature subset selection. Artificial Intelligence 97.
    Zaidi, Cerquides, Carman and Webb (2013). Alleviating naive Bayes attribute independence
    assumption by attribute weighting. JMLR 14.
    """

    def __init__(
        self,
        search: str = "forward",
        scoring: Scoring = "log_loss",
        folds: int = 5,
        max_rounds: int = 100,
        population: int = 20,
        generations: int = 40,
        alpha: float = 1.0,
        random_state: Any = None,
    ) -> None:
        self.search = search
        self.scoring = scoring
        self.folds = folds
        self.max_rounds = max_rounds
        self.population = population
        self.generations = generations
        self.alpha = alpha
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None, order: Any = None) -> Self:
        """Learn from the rows of `X` and their classes `y`.

        The rows that are held out for tuning are whole `groups`, and the later ones by `order`.
        """
        check_consistent_length(y, groups, order)
        return self._fit(X, y, Dependence.of(groups, order))

    def attribute_weights(self) -> pd.Series:
        """Return the fitted weights, indexed by attribute name."""
        check_is_fitted(self)
        return pd.Series(self.weights_, index=self._attribute_names(), name="weight")

    def _choose_weights(
        self, matrix: np.ndarray, y: np.ndarray, dependence: Dependence
    ) -> np.ndarray:
        self._check_parameters()
        if len(self.classes_) == 1:
            return np.ones(matrix.shape[1])
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        folds = k_fold(y, self.folds, rng, dependence)
        objective = self._objective(matrix, y, folds, rng)
        effort = SearchBudget(self.max_rounds, self.population, self.generations, rng)
        return SEARCHES[self.search](objective, effort)

    def _objective(
        self, matrix: np.ndarray, y: np.ndarray, folds: list[Masks], rng: np.random.Generator
    ) -> Objective:
        return Objective(self._learn, matrix, y, folds, self.scoring, rng)

    def _check_parameters(self) -> None:
        for name, known in (("search", tuple(SEARCHES)), ("scoring", get_args(Scoring))):
            if (given := getattr(self, name)) not in known:
                raise ValueError(f"{name} must be one of {', '.join(known)}, not {given!r}.")
        for name, least in (("folds", 2), ("population", 2), ("max_rounds", 1), ("generations", 1)):
            check_scalar(getattr(self, name), name, Integral, min_val=least)
