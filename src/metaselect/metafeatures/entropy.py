"""Compute entropies of discretised attributes, in bits. A missing value is a value of its own."""

from typing import NamedTuple

import numpy as np

from metaselect.metafeatures.measure import require, shared
from metaselect.metafeatures.table import MeasuredTable

ROUNDING = 1e-12  # Bits. Less information than this is the error of adding logarithms.


class Entropies(NamedTuple):
    """This holds the entropy of the class, of each attribute, and of the two jointly."""

    of_class: float
    of_attributes: np.ndarray
    joint: np.ndarray

    @property
    def mutual_information(self) -> np.ndarray:
        """Return the information that each attribute shares with the class."""
        information = self.of_attributes + self.of_class - self.joint
        return np.where(information > ROUNDING, information, 0.0)

    def equivalent_attributes(self) -> float:
        """Return how many attributes of average information would determine the class."""
        return self.of_class / self._signal()

    def noise_to_signal(self) -> float:
        """Return the ratio of the attributes' irrelevant to their useful information."""
        return self.of_attributes.mean() / self._signal() - 1

    def _signal(self) -> float:
        signal = self.mutual_information.mean()
        require(signal > 0, "no attribute alone says anything about the class")
        return signal


class Contingency(NamedTuple):
    """This holds the contingency tables of many attributes against one variable, stacked."""

    shares: np.ndarray  # A row per value of each attribute, a column per value of the variable.
    starts: np.ndarray  # Each attribute's first row.

    def per_attribute(self, per_row: np.ndarray) -> np.ndarray:
        """Sum a value per row of the stacked tables into a value per attribute."""
        return np.add.reduceat(per_row, self.starts)


def contingency(bins: np.ndarray, variable: np.ndarray) -> Contingency:
    """Return the contingency table of each row of `bins` against `variable`."""
    sizes, width = bins.max(axis=1) + 1, int(variable.max()) + 1
    starts = sizes.cumsum() - sizes
    cells = (bins + starts[:, None]) * width + variable
    counts = np.bincount(cells.ravel(), minlength=sizes.sum() * width)
    return Contingency(counts.reshape(-1, width) / len(variable), starts)


def entropies(bins: np.ndarray, table: MeasuredTable) -> Entropies:
    """Return the entropies of the class and of the discretised attributes in `bins`."""
    tables = contingency(bins, table.y)
    return Entropies(
        class_entropy(table),
        tables.per_attribute(_bits(tables.shares.sum(axis=1))),
        tables.per_attribute(_bits(tables.shares).sum(axis=1)),
    )


def class_entropy(table: MeasuredTable) -> float:
    """Return the entropy of the class, in bits."""
    return _bits(table.counts / table.n).sum()


def bin_count(table: MeasuredTable) -> int:
    """Return the number of bins for a numeric attribute, which is the cube root of the rows."""
    return max(int(table.n ** (1 / 3)), 2)


@shared
def equal_frequency_bins(table: MeasuredTable) -> np.ndarray:
    """Cut numbers at quantiles into ∛n bins, closed on the right, and keep nominal values."""
    count, known = bin_count(table), table.known[:, None]
    bins = np.maximum(table.ranks.astype(np.int64) * count - 1, 0) // np.maximum(known - 1, 1)
    bins[np.isnan(table.cells)] = count
    return np.where(table.nominal[:, None], table.codes, bins)


def _bits(shares: np.ndarray) -> np.ndarray:
    return shares * np.log2(1 / np.where(shares > 0, shares, 1))
