"""Measure the entropy and association of the discretised attributes and the class.

References
----------
Michie, Spiegelhalter and Taylor (1994). Machine Learning, Neural and Statistical Classification,
chapter 7.
Kalousis and Hilario (2001). Model selection via meta-learning: a comparative study. International
Journal on Artificial Intelligence Tools 10. The source of the concentrations.
"""

import numpy as np

from metaselect.metafeatures import entropy
from metaselect.metafeatures.measure import Measure, require, shared, summarised
from metaselect.metafeatures.table import MeasuredTable

# Each pair of attributes has a table with a cell for each pair of their values.
MAX_PAIRED = 30
MAX_PAIRED_VALUES = 300


@shared
def _entropies(table: MeasuredTable) -> entropy.Entropies:
    return entropy.entropies(entropy.equal_frequency_bins(table), table)


@shared
def _varying(table: MeasuredTable) -> np.ndarray:
    bins = entropy.equal_frequency_bins(table)
    return bins[bins.min(axis=1) < bins.max(axis=1)]


def _pairable(table: MeasuredTable) -> np.ndarray:
    return np.flatnonzero(_varying(table).max(axis=1) < MAX_PAIRED_VALUES)[:MAX_PAIRED]


def _concentration(bins: np.ndarray, variable: np.ndarray) -> np.ndarray:
    """Return Goodman and Kruskal's τ, the share of each Gini index that `variable` removes."""
    tables = entropy.contingency(bins, variable)
    margin = np.bincount(variable) / len(variable)
    informed = tables.per_attribute(tables.shares**2 @ (1 / np.where(margin > 0, margin, 1)))
    blind = tables.per_attribute(tables.shares.sum(axis=1) ** 2)
    return (informed - blind) / (1 - blind)


def _class_concentration(table: MeasuredTable) -> np.ndarray:
    require(len(_varying(table)), "every attribute falls in one bin")
    return _concentration(_varying(table), table.y)


def _attribute_concentration(table: MeasuredTable) -> np.ndarray:
    bins = _varying(table)[_pairable(table)]
    require(len(bins) > 1, "there is no pair of attributes that each fall in several bins")
    pairs = np.array([_concentration(bins, variable) for variable in bins])
    return pairs[~np.eye(len(bins), dtype=bool)]


MEASURES: dict[str, Measure] = {
    "class_ent": entropy.class_entropy,
    **summarised(
        {
            "attr_ent": lambda table: _entropies(table).of_attributes,
            "joint_ent": lambda table: _entropies(table).joint,
            "mut_inf": lambda table: _entropies(table).mutual_information,
            "class_conc": _class_concentration,
            "attr_conc": _attribute_concentration,
        }
    ),
    "eq_num_attr": lambda table: _entropies(table).equivalent_attributes(),
    "ns_ratio": lambda table: _entropies(table).noise_to_signal(),
}


def notes(table: MeasuredTable) -> list[str]:
    """Return a sentence for each sample that this group takes."""
    used, varying = len(_pairable(table)), len(_varying(table))
    note = f"attr_conc uses a seeded sample of {used:,} of {varying:,} attributes."
    return [note] if used < varying else []
