"""Measure the attributes' location, spread, shape and correlation, and how class means differ.

References
----------
Rivolli, Garcia, Soares, Vanschoren and de Carvalho (2022). Meta-features for meta-learning.
Knowledge-Based Systems 240. It traces each measure to its origin.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from metaselect.metafeatures import multivariate, raw, univariate
from metaselect.metafeatures.measure import Measure, require, require_classes, shared, summarised
from metaselect.metafeatures.multivariate import canonical_correlations
from metaselect.metafeatures.table import MeasuredTable

STRONG_CORRELATION = 0.5


class PairSums(NamedTuple):
    """This holds sums of the absolute products of pairs of columns, which are too many to keep."""

    size: int
    total: float
    squares: float
    strong: int

    @classmethod
    def of(cls, matrix: np.ndarray) -> "PairSums":
        """Return the sums over all pairs of the matrix's columns."""
        require(matrix.shape[1] > 1, "there is no pair of attributes that vary")
        blocks = [
            (block.size, block.sum(), block @ block, np.count_nonzero(block >= STRONG_CORRELATION))
            for block in multivariate.pair_products(matrix)
        ]
        return cls(*np.array(blocks).sum(axis=0))

    def mean(self) -> float:
        """Return the mean of the products."""
        return self.total / self.size

    def sd(self) -> float:
        """Return the standard deviation of the products."""
        require(self.size > 1, "a standard deviation needs two pairs, and there is one")
        return np.sqrt(max(self.squares - self.total * self.mean(), 0) / (self.size - 1))


@shared
def _correlations(table: MeasuredTable) -> PairSums:
    return PairSums.of(multivariate.scores(table))


@shared
def _products(table: MeasuredTable) -> PairSums:
    return PairSums.of(raw.centred(table)[0])


def _as_covariance(product: float, table: MeasuredTable) -> float:
    require(table.n > 1, "there is only one example")
    return product / (table.n - 1) * raw.centred(table)[1] ** 2


def _gravity(table: MeasuredTable) -> float:
    require_classes(table)
    matrix, unit = raw.centred(table)
    largest = table.counts.argmax()
    smallest = np.where(np.arange(table.k) == largest, np.inf, table.counts).argmin()
    means = multivariate.class_means(matrix, table)
    return np.linalg.norm(means[largest] - means[smallest]) * unit


def _discriminant_roots(table: MeasuredTable) -> np.ndarray:
    """Return the eigenvalues of W⁻¹B, for the scatter within and between classes."""
    squares = canonical_correlations(table) ** 2
    require(squares[0] < 1, "it is infinite: in some direction, only the class means differ")
    return squares / (1 - squares)


MEASURES: dict[str, Measure] = {
    **summarised(
        {
            "min": partial(univariate.quantile, share=0),
            "max": partial(univariate.quantile, share=1),
            "mean": univariate.mean,
            "median": partial(univariate.quantile, share=0.5),
            "t_mean": univariate.trimmed_mean,
            "g_mean": univariate.geometric_mean,
            "h_mean": univariate.harmonic_mean,
            "range": lambda table: univariate.quantile(table, 1) - univariate.quantile(table, 0),
            "iq_range": univariate.interquartile_range,
            "mad": univariate.median_deviation,
            "sd": lambda table: np.sqrt(univariate.variance(table)),
            "var": univariate.variance,
            "skewness": univariate.skewness,
            "kurtosis": univariate.excess_kurtosis,
            "sparsity": univariate.sparsity,
            "eigenvalues": lambda table: raw.spectrum(table) * raw.centred(table)[1] ** 2,
            "can_cor": canonical_correlations,
        }
    ),
    "cor.mean": lambda table: _correlations(table).mean(),
    "cor.sd": lambda table: _correlations(table).sd(),
    "cov.mean": lambda table: _as_covariance(_products(table).mean(), table),
    "cov.sd": lambda table: _as_covariance(_products(table).sd(), table),
    "nr_cor_attr": lambda table: _correlations(table).strong / _correlations(table).size,
    "nr_norm": univariate.count_normal,
    "nr_outliers": univariate.count_with_outliers,
    "nr_disc": lambda table: len(canonical_correlations(table)),
    "gravity": _gravity,
    "sd_ratio": multivariate.sd_ratio,
    "w_lambda": lambda table: np.prod(1 - canonical_correlations(table) ** 2),
    "p_trace": lambda table: np.sum(canonical_correlations(table) ** 2),
    "lh_trace": lambda table: _discriminant_roots(table).sum(),
    "roy_root": lambda table: _discriminant_roots(table)[0],
}


def notes(table: MeasuredTable) -> list[str]:
    """Return a sentence for each sample that this group takes."""
    limit = univariate.MAX_NORMALITY_ROWS
    note = f"nr_norm uses a seeded sample of {limit:,} of {table.n:,} rows."
    return multivariate.sampling_notes(table) + ([note] if table.n > limit else [])
