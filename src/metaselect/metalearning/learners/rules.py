"""Learn StatLog's rules for when each algorithm is applicable."""

from typing import Any, Self

import numpy as np
import pandas as pd

from metaselect.classifiers.symbolic import plain_phrase
from metaselect.classifiers.trees.c45 import C45
from metaselect.metalearning.table import MetaTable
from metaselect.metalearning.targets import impute, scaled_ranks

APPLICABLE, NON_APPLICABLE = "Applicable", "Non Applicable"


class ApplicabilityRules:
    """This fits a C4.5 tree per algorithm, to tell if its Norm_error is below the threshold.

    The algorithms judged applicable score below 1, and the others above. Average rank orders each
    of the two groups.

    References
    ----------
    Brazdil, Gama and Henery (1994). Characterizing the applicability of classification algorithms
    using meta-level learning. ECML.
    """

    def __init__(self, confidence: float = 0.1, min_leaf: int = 4) -> None:
        self.confidence = confidence
        self.min_leaf = min_leaf

    def fit(self, table: MetaTable) -> Self:
        if table.norm_errors.isna().all(axis=None):
            raise ValueError("the table has no Norm_error, so applicability is undefined")
        self.measures_, self.algorithms_ = table.features.columns, table.losses.columns
        self.order_ = impute(scaled_ranks(table.losses.to_numpy())).mean(axis=0).argsort().argsort()
        values = self._values(table.features)
        self.trees_: list[C45 | None] = []
        for norm_errors in table.norm_errors.to_numpy().T:
            ran = ~np.isnan(norm_errors)
            verdicts = np.where(norm_errors[ran] < table.threshold, APPLICABLE, NON_APPLICABLE)
            tree = C45(self.confidence, self.min_leaf)
            self.trees_.append(tree.fit(values[ran], verdicts) if ran.any() else None)
        return self

    def predict(self, features: pd.DataFrame) -> pd.DataFrame:
        values = self._values(features)
        scores = np.tile((self.order_ + 0.5) / len(self.order_), (len(features), 1))
        for j, tree in enumerate(self.trees_):
            scores[:, j] += tree is None or tree.predict(values) == NON_APPLICABLE
        return pd.DataFrame(scores, features.index, self.algorithms_)

    def to_text(self) -> pd.Series:
        """Return each algorithm's rules as text, with a line per branch."""
        names = {f"x{j}": name for j, name in enumerate(self.measures_)}

        def phrase(column: str, operator: str, value: Any) -> str:
            return plain_phrase(names[column], operator, value)

        texts = [None if tree is None else tree.to_text(phrase) for tree in self.trees_]
        return pd.Series(texts, self.algorithms_)

    def _values(self, features: pd.DataFrame) -> np.ndarray:
        # An array spares each of the many small fits its checks of a DataFrame.
        values = features.reindex(columns=self.measures_).to_numpy(dtype=float)
        return values if values.shape[1] else np.zeros((len(features), 1))
