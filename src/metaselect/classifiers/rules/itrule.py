"""Smyth and Goodman's ITRule."""

from typing import Any, Self

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import chdtri, log_softmax
from sklearn.utils.validation import check_is_fitted

from metaselect.classifiers.native import NativeClassifier
from metaselect.classifiers.rules.rule import ConjunctiveRule, cover
from metaselect.classifiers.rules.search import J_MEASURE, Search
from metaselect.classifiers.rules.space import RuleSpace
from metaselect.classifiers.symbolic import (
    Phrase,
    check_count,
    check_share,
    plain_phrase,
    verdict,
)
from metaselect.numerics.probabilities import softmax

# What a row's weight is multiplied by, once a rule for its class has covered it.
COVERED_WEIGHT_DECAY = 0.5


class ITRule(NativeClassifier):
    """An unordered set of short rules of high J-measure, which vote by their weights of evidence.

    Each class gets up to `rules_per_class` rules that pass a likelihood-ratio test at the level
    `significance`. Fitting sets `rules_`, and `evidence_`: what each rule that fires adds to the
    log-probability of each class.

    References
    ----------
    Smyth and Goodman (1992). An information theoretic approach to rule induction from databases.
    IEEE Transactions on Knowledge and Data Engineering 4.
    """

    def __init__(
        self,
        rules_per_class: int = 10,
        max_conditions: int = 2,
        beam_width: int = 5,
        significance: float = 0.05,
    ) -> None:
        self.rules_per_class = rules_per_class
        self.max_conditions = max_conditions
        self.beam_width = beam_width
        self.significance = significance

    def fit(self, X: Any, y: Any) -> Self:
        """Find rules for each class, and weigh their evidence."""
        check_count(1, rules_per_class=self.rules_per_class, max_conditions=self.max_conditions)
        check_count(1, beam_width=self.beam_width)
        check_share(significance=self.significance)
        matrix, labels = self._read_training(X, y)
        space = RuleSpace(matrix, self.levels_)
        self.class_counts_ = np.bincount(labels)
        self.rules_ = [
            rule for c in range(len(self.classes_)) for rule in self._find(space, matrix, labels, c)
        ]
        prior = self.class_counts_ / len(labels)
        counts = np.reshape([rule.counts for rule in self.rules_], (-1, len(prior)))
        self.evidence_ = np.log(
            (counts + 2 * prior) / (counts.sum(axis=1, keepdims=True) + 2) / prior
        )
        self.evidence_ *= _discount(np.log(prior), self._evidence(matrix), labels)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the class shares, updated by the evidence of each rule that fires."""
        evidence = self._evidence(self._read(X))
        return softmax(np.log(self.class_counts_) + evidence, axis=1)

    def to_text(self, phrase: Phrase | None = None) -> str:
        """Return the rules as text, with a line for each and one for the default.

        `phrase(attribute, operator, value)` words one test.
        """
        check_is_fitted(self)
        names, counts = self._attribute_names(), self.class_counts_
        lines = [
            f"if {rule.premise(names, self.levels_, phrase or plain_phrase)} "
            f"then favour {verdict(self.classes_, rule.conclusion, rule.counts)}"
            for rule in self.rules_
        ]
        return "\n".join([*lines, f"by default {verdict(self.classes_, counts.argmax(), counts)}"])

    def _find(
        self, space: RuleSpace, matrix: np.ndarray, labels: np.ndarray, c: int
    ) -> list[ConjunctiveRule]:
        """Find the rules for one class.

        Covered rows lose weight, or all rules would be variants of the first.
        """
        critical = float(chdtri(1, self.significance))
        how = Search(J_MEASURE, 2, self.beam_width, self.max_conditions, 0.5, critical)
        rows, weights = np.arange(len(labels)), np.ones(len(labels))
        wanted = (labels == c).astype(np.int64)
        rules = {}
        for _ in range(self.rules_per_class):
            conditions = space.best(rows, wanted, weights, how)
            if not conditions:
                break
            covered = cover(conditions, matrix, rows)
            counts = np.bincount(labels[covered], minlength=len(self.classes_))
            rules[frozenset(conditions)] = ConjunctiveRule(conditions, c, counts)
            weights[covered[wanted[covered] == 1]] *= COVERED_WEIGHT_DECAY
        return list(rules.values())

    def _evidence(self, matrix: np.ndarray) -> np.ndarray:
        rows, total = np.arange(len(matrix)), np.zeros((len(matrix), len(self.classes_)))
        for rule, evidence in zip(self.rules_, self.evidence_, strict=True):
            total[cover(rule.conditions, matrix, rows)] += evidence
        return total


def _discount(log_prior: np.ndarray, evidence: np.ndarray, labels: np.ndarray) -> float:
    """Return the factor on all evidence that gives the least log-loss.

    One is needed because rules that overlap count the same evidence twice.
    """
    rows = np.arange(len(labels))

    def log_loss(factor: float) -> float:
        return -log_softmax(log_prior + factor * evidence, axis=1)[rows, labels].mean()

    return minimize_scalar(log_loss, bounds=(0, 1), options={"xatol": 0.01}).x
