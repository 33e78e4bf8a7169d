"""This module tests which algorithms differ, once for both the text and the diagram."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtr

from metaselect.metalearning.ranks import DECIMALS, holm, ranks

SIGNIFICANCE_LEVEL = 0.05
MAX_EXACT = 50  # Datasets; past this the signed-rank sum is as good as normal.


@dataclass(frozen=True, eq=False)
class RankTests:
    """These are the algorithms' mean ranks, Friedman's test, and the test of each pair."""

    mean_ranks: pd.Series  # Best first.
    adjusted_ranks: pd.Series  # With each dataset's ranks stretched over all the algorithms.
    seldom_run: list[str]  # On under half as many datasets as the algorithm that ran most.
    datasets: int
    complete: bool  # Whether every algorithm ran on every dataset.
    statistic: float
    degrees: int
    p_value: float
    pairs: pd.DataFrame  # A row per pair, the better ranked first.

    @property
    def leader(self) -> str:
        """The first of the leaders."""
        return self.leaders[0]

    @property
    def leaders(self) -> list[str]:
        """The algorithms that share the best mean rank, of those that ran often enough to lead."""
        contenders = self.mean_ranks.drop(self.seldom_run)
        return list(contenders.index[contenders == contenders.min()])

    @property
    def significant(self) -> bool:
        """Whether Friedman's test finds that any algorithms differ."""
        return self.p_value < SIGNIFICANCE_LEVEL

    @property
    def beaten(self) -> list[str]:
        """The algorithms shown to be worse than the leader."""
        rows = self.pairs[self.pairs["differ"] & (self.pairs["better"] == self.leader)]
        return list(rows["second"].mask(rows["second"] == self.leader, rows["first"]))

    @property
    def unbeaten(self) -> list[str]:
        """The algorithms that are not shown to be worse than the leader."""
        return list(self.mean_ranks.index.drop([self.leader, *self.beaten]))

    @property
    def datasets_needed(self) -> int:
        """The fewest datasets on which any pair could be shown to differ."""
        return datasets_needed(len(self.pairs))

    def cliques(self) -> list[tuple[int, int]]:
        """Return the longest runs of adjacent ranks, as (first, last), where no pair differs."""
        place = {name: i for i, name in enumerate(self.mean_ranks.index)}
        reach = np.full(len(place), len(place) - 1)
        for first, second in self.pairs.loc[self.pairs["differ"], ["first", "second"]].to_numpy():
            reach[: place[first] + 1] = reach[: place[first] + 1].clip(max=place[second] - 1)
        lasts, firsts = np.unique(reach, return_index=True)
        return [(int(a), int(b)) for a, b in zip(firsts, lasts, strict=True) if b > a]


def datasets_needed(tests: int) -> int:
    """Return the fewest datasets on which one of so many tests could succeed.

    Winning on all n datasets has p = 2/2ⁿ.
    """
    return int(np.log2(2 * tests / SIGNIFICANCE_LEVEL)) + 1


def rank_tests(losses: pd.DataFrame, as_given: bool = False) -> RankTests | None:
    """Run Friedman's test and Wilcoxon's for each pair, or return None with nothing to rank.

    Mean ranks take losses that differ only by rounding for tied, unless they are `as_given`.
    """
    losses = losses[losses.count(axis=1) > 1].dropna(axis=1, how="all")
    if losses.empty:
        return None
    mean_ranks = (losses if as_given else losses.round(DECIMALS)).rank(axis=1).mean()
    mean_ranks = mean_ranks.round(DECIMALS).sort_values(kind="stable")
    losses = losses[mean_ranks.index]
    statistic, degrees = friedman(losses)
    p_value = float(chdtrc(degrees, statistic)) if degrees else 1.0
    pairs = _test_pairs(losses)
    pairs["differ"] = (pairs["p_adjusted"] < SIGNIFICANCE_LEVEL) & (p_value < SIGNIFICANCE_LEVEL)
    complete = bool(losses.notna().all(axis=None))
    seldom = list(losses.columns[losses.count() < losses.count().max() / 2])
    adjusted = ranks(losses).mean().round(DECIMALS)
    return RankTests(
        mean_ranks, adjusted, seldom, len(losses), complete, statistic, degrees, p_value, pairs
    )


def friedman(losses: pd.DataFrame) -> tuple[float, int]:
    """Return Friedman's statistic with the correction for ties, and its degrees of freedom.

    With missing runs this is Skillings and Mack's form, in which each dataset ranks those that ran.
    """
    ran = losses.notna().to_numpy(dtype=float)
    size = ran.sum(axis=1, keepdims=True)
    centred = losses.round(DECIMALS).rank(axis=1).to_numpy() - (size + 1) / 2
    scores = np.nan_to_num(centred) * np.sqrt(12 / (size + 1))
    # The covariance of the totals, were each dataset's scores dealt at random among its runs.
    share = ran * (scores**2).sum(axis=1, keepdims=True) / (size * (size - 1))
    covariance = np.diag((share * size).sum(axis=0)) - share.T @ ran
    totals = scores.sum(axis=0)
    solution, _, degrees, _ = np.linalg.lstsq(covariance, totals, rcond=1e-9)
    return float(totals @ solution), int(degrees)


def signed_rank_p(signed_ranks: np.ndarray) -> float:
    """Return Wilcoxon's two-sided p-value, which is exact even with tied ranks.

    SciPy's test enumerates all 2ⁿ signs when ranks are tied, which is too slow for every pair.
    """
    if len(signed_ranks) > MAX_EXACT:
        return float(2 * ndtr(-abs(signed_ranks.sum()) / np.linalg.norm(signed_ranks)))
    steps = np.abs(2 * signed_ranks).astype(int)
    lesser = min(steps[signed_ranks > 0].sum(), steps[signed_ranks < 0].sum())
    ways = np.zeros(lesser + 1)
    ways[0] = 1
    for step in steps:
        ways[step:] += ways[:-step].copy()
    return min(1.0, float(2 * ways.sum() / 2.0 ** len(steps)))


def signed_rank_tests(gains: np.ndarray) -> pd.DataFrame:
    """Return a test for each column of gains. `ahead` is the side that the test takes."""
    sizes = pd.DataFrame(np.where(gains == 0, np.nan, np.abs(gains))).rank().to_numpy()
    signed = sizes * np.sign(gains)
    return pd.DataFrame(
        {
            "wins": (gains > 0).sum(axis=0),
            "ties": (gains == 0).sum(axis=0),
            "losses": (gains < 0).sum(axis=0),
            "ahead": np.nansum(signed, axis=0) >= 0,
            "p_value": np.array([signed_rank_p(column[~np.isnan(column)]) for column in signed.T]),
        }
    )


def _test_pairs(losses: pd.DataFrame) -> pd.DataFrame:
    first, second = np.array(list(combinations(range(losses.shape[1]), 2))).T
    gains = (losses.to_numpy()[:, second] - losses.to_numpy()[:, first]).round(DECIMALS)
    pairs = pd.DataFrame({"first": losses.columns[first], "second": losses.columns[second]})
    pairs = pairs.join(signed_rank_tests(gains))
    pairs["better"] = pairs["first"].where(pairs.pop("ahead"), pairs["second"])
    return pairs.assign(p_adjusted=holm(pairs["p_value"].to_numpy()))
