"""Compute the 19 measures of the StatLog table.

References
----------
Michie, Spiegelhalter and Taylor (1994). Machine Learning, Neural and Statistical Classification,
chapter 7.
"""

import numpy as np

from metaselect.metafeatures import entropy, multivariate
from metaselect.metafeatures.measure import Measure, require, shared
from metaselect.metafeatures.table import MeasuredTable

# Numbers that repeat this often are their own bins, as pixel values were in 1994.
ROWS_PER_VALUE = 20
MAX_RAW_VALUES = 256


def _correlation(table: MeasuredTable) -> float:
    total, pairs = 0.0, 0
    for rows in table.members:
        columns = multivariate.unit_columns(multivariate.scores(table)[rows])
        for block in multivariate.pair_products(columns):
            total, pairs = total + block.sum(), pairs + block.size
    require(pairs, "no class has two attributes that vary")
    return total / pairs


def _canonical(table: MeasuredTable, count: int) -> np.ndarray:
    found = multivariate.canonical_correlations(table)
    require(len(found) >= count, "two classes, or one dimension, have one canonical correlation")
    return found


def _fraction(table: MeasuredTable, count: int) -> float:
    squares = _canonical(table, count) ** 2
    require(squares.any(), "the classes have the same means")
    return squares[:count].sum() / squares.sum()


@shared
def _shape(table: MeasuredTable) -> np.ndarray:
    """Return the mean absolute skewness and kurtosis of the attributes that vary in each class."""
    moments = []
    for rows in table.members:
        z = multivariate.unit_columns(table.encoded[rows]) * np.sqrt(len(rows) - 1)
        squares = z * z
        moments.append([np.abs((squares * z).mean(axis=0)), (squares * squares).mean(axis=0)])
    stacked = np.hstack(moments)
    require(stacked.size, "no attribute varies within a class")
    return stacked.mean(axis=1)


@shared
def _entropies(table: MeasuredTable) -> entropy.Entropies:
    few = max(min(table.n // ROWS_PER_VALUE, MAX_RAW_VALUES), entropy.bin_count(table))
    is_raw = (table.distinct_known <= few)[:, None]
    bins = np.where(is_raw, table.codes, entropy.equal_frequency_bins(table))
    return entropy.entropies(bins, table)


MEASURES: dict[str, Measure] = {
    "T": lambda table: table.tested,
    "N": lambda table: table.examples,
    "p": lambda table: table.p,
    "k": lambda table: table.k,
    "Bin": lambda table: (table.distinct_known == 2).sum(),
    "Cost": lambda table: int(table.has_costs),
    "SDratio": multivariate.sd_ratio,
    "correl": _correlation,
    "cancor1": lambda table: _canonical(table, 1)[0],
    "cancor2": lambda table: _canonical(table, 2)[1],
    "fract1": lambda table: _fraction(table, 1),
    "fract2": lambda table: _fraction(table, 2),
    "skewness": lambda table: _shape(table)[0],
    "kurtosis": lambda table: _shape(table)[1],
    "Hc": entropy.class_entropy,
    "Hx": lambda table: _entropies(table).of_attributes.mean(),
    "MCx": lambda table: _entropies(table).mutual_information.mean(),
    "EnAtr": lambda table: _entropies(table).equivalent_attributes(),
    "NSRatio": lambda table: _entropies(table).noise_to_signal(),
}

notes = multivariate.sampling_notes
