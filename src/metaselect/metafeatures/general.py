"""Count the examples, attributes and classes, and take their ratios.

References
----------
Michie, Spiegelhalter and Taylor (1994). Machine Learning, Neural and Statistical Classification,
chapter 7.
Rivolli, Garcia, Soares, Vanschoren and de Carvalho (2022). Meta-features for meta-learning.
Knowledge-Based Systems 240.
"""

import numpy as np

from metaselect.metafeatures import distribution
from metaselect.metafeatures.measure import Measure, require, summarised
from metaselect.metafeatures.table import MeasuredTable
from metaselect.preprocessing.text.ngrams import mean_length


def _nominal_to_numeric(table: MeasuredTable) -> float:
    require(not table.nominal.all(), "no attribute is numeric")
    return table.nominal.sum() / (~table.nominal).sum()


def _numeric_to_nominal(table: MeasuredTable) -> float:
    require(table.nominal.any(), "no attribute is nominal")
    return (~table.nominal).sum() / table.nominal.sum()


MEASURES: dict[str, Measure] = {
    "nr_inst": lambda table: table.n,
    "nr_attr": lambda table: table.p,
    "nr_class": lambda table: table.k,
    "nr_num": lambda table: (~table.nominal).sum(),
    "nr_cat": lambda table: table.nominal.sum(),
    "nr_bin": lambda table: (table.distinct_known == 2).sum(),
    "nr_constant": lambda table: (table.distinct_known < 2).sum(),
    "attr_to_inst": lambda table: table.p / table.n,
    "inst_to_attr": lambda table: table.n / table.p,
    "cat_to_num": _nominal_to_numeric,
    "num_to_cat": _numeric_to_nominal,
    "nominal_share": lambda table: table.nominal.mean(),
    "missing_share": lambda table: 1 - table.known.mean() / table.n,
    "incomplete_share": lambda table: np.isnan(table.cells).any(axis=0).mean(),
    "majority_share": lambda table: table.counts.max() / table.n,
    "minority_share": lambda table: table.counts.min() / table.n,
    **summarised({"freq_class": lambda table: table.counts / table.n}),
}
TEXT_MEASURES: dict[str, Measure] = {
    "nr_text": lambda table: table.texts.shape[1],
    "text_length": lambda table: mean_length(table.texts),
}
REGRESSION_MEASURES = distribution.MEASURES


def notes(table: MeasuredTable) -> list[str]:
    """Return no notes, since this group takes no sample."""
    return []
