"""Clark and Niblett's CN2."""

from typing import Any, Self

import numpy as np
from scipy.special import chdtri
from sklearn.utils.validation import check_is_fitted

from metaselect.classifiers.native import NativeClassifier
from metaselect.classifiers.rules.rule import ConjunctiveRule, cover
from metaselect.classifiers.rules.search import LAPLACE, Search
from metaselect.classifiers.rules.space import RuleSpace
from metaselect.classifiers.symbolic import (
    Phrase,
    check_count,
    check_share,
    plain_phrase,
    smoothed,
    verdict,
)

MIN_COVER_SHARE = 1 / 500  # Of the rows left, so that time stays linear even where all is noise.


class CN2(NativeClassifier):
    """An ordered list of rules, of which the first that covers a row decides.

    A beam search finds the rule of the highest Laplace accuracy among those that pass a
    likelihood-ratio test at the level `significance`. Its rows are removed, and the search repeats.
    Fitting sets `rules_`, whose last has no conditions, and `probabilities_` by rule and class.

    References
    ----------
    Clark and Niblett (1989). The CN2 induction algorithm. Machine Learning 3.
    Clark and Boswell (1991). ConjunctiveRule induction with CN2: some recent improvements. EWSL-91.
    """

    def __init__(
        self,
        beam_width: int = 5,
        max_conditions: int = 10,
        min_cover: int = 2,
        significance: float = 0.05,
    ) -> None:
        self.beam_width = beam_width
        self.max_conditions = max_conditions
        self.min_cover = min_cover
        self.significance = significance

    def fit(self, X: Any, y: Any) -> Self:
        """Learn rules one by one, each from the rows that the earlier ones do not cover."""
        check_count(1, beam_width=self.beam_width, max_conditions=self.max_conditions)
        check_count(1, min_cover=self.min_cover)
        check_share(significance=self.significance)
        matrix, labels = self._read_training(X, y)
        space, k = RuleSpace(matrix, self.levels_), len(self.classes_)
        critical = float(chdtri(1, self.significance))
        rows, weights = np.arange(len(labels)), np.ones(len(labels))
        self.rules_: list[ConjunctiveRule] = []
        probabilities = []
        while len(rows):
            least = max(float(self.min_cover), MIN_COVER_SHARE * len(rows))
            how = Search(LAPLACE, k, self.beam_width, self.max_conditions, least, critical)
            conditions = space.best(rows, labels, weights, how)
            covered = cover(conditions, matrix, rows)
            counts = np.bincount(labels[covered], minlength=k)
            probabilities.append(smoothed(counts, np.bincount(labels[rows], minlength=k)))
            self.rules_.append(ConjunctiveRule(conditions, int(probabilities[-1].argmax()), counts))
            rows = np.setdiff1d(rows, covered, assume_unique=True)
        self.probabilities_ = np.array(probabilities)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the smoothed class shares of the first rule that covers each row."""
        matrix = self._read(X)
        rows, first = np.arange(len(matrix)), np.full(len(matrix), -1)
        for number, rule in enumerate(self.rules_):
            first[cover(rule.conditions, matrix, rows)] = number
            rows = rows[first[rows] < 0]
        return self.probabilities_[first]

    def to_text(self, phrase: Phrase | None = None) -> str:
        """Return the list as text, with a line per rule.

        `phrase(attribute, operator, value)` words one test.
        """
        check_is_fitted(self)
        names = self._attribute_names()
        lines: list[str] = []
        for rule in self.rules_:
            premise = rule.premise(names, self.levels_, phrase or plain_phrase)
            outcome = verdict(self.classes_, rule.conclusion, rule.counts)
            line = f"if {premise} then {outcome}" if rule.conditions else outcome
            lines.append(f"else {line}" if lines else line)
        return "\n".join(lines)
