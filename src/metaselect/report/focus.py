"""This module compares an algorithm or meta-learner with its rivals, and finds where it wins."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from metaselect.errors import InputError, did_you_mean
from metaselect.metalearning.ranks import DECIMALS, holm, ranks, winners
from metaselect.report.rank_tests import signed_rank_tests

DRAWS = 10_000
PRIOR = 0.5  # The weight of the imaginary dataset on which the two algorithms tie.
SHUFFLES = 1999
MIN_DATASETS = 5  # For a correlation with a measure.


def focused(names: list[str], algorithms: Iterable[str], others: Iterable[str] = ()) -> list[str]:
    """Return the algorithms that the names stand for. A grid's name stands for all its members.

    A name that stands for none of them is passed over if it stands for one of the `others`.
    """
    found: list[str] = []
    for name in names:
        members = members_of(name, algorithms)
        if not members and not members_of(name, others):
            hint = did_you_mean(name, [*algorithms, *others])
            raise InputError(
                f"focus: the results have no algorithm or meta-learner called {name!r}.{hint}"
            )
        found += members
    return list(dict.fromkeys(found))


def members_of(name: str, known: Iterable[str]) -> list[str]:
    """Return the known names that are this one, or members of a grid of this name."""
    return [each for each in known if each == name or each.startswith(f"{name}[")]


def against_each(losses: pd.DataFrame, name: str, rope: float, seed: int) -> pd.DataFrame:
    """Return a row of tests per rival, over the datasets on which both ran.

    Holm's correction covers these rows alone.
    """
    gains = losses.drop(columns=name).sub(losses[name], axis=0).round(DECIMALS)
    gains = gains.dropna(axis=1, how="all")
    rows = signed_rank_tests(gains.to_numpy())
    chances = [bayesian_signed_rank(gains[r].dropna().to_numpy(), rope, seed) for r in gains]
    rows[["prob_better", "prob_equivalent", "prob_worse"]] = np.reshape(chances, (-1, 3))
    return rows.assign(
        algorithm=name,
        against=gains.columns,
        p_adjusted=holm(rows["p_value"].to_numpy()),
        datasets=gains.count().to_numpy(),
        mean_gain=gains.mean().to_numpy(),
        median_gain=gains.median().to_numpy(),
    )


def against_each_by_family(
    losses: pd.DataFrame, families: pd.Series, name: str, rope: float, seed: int
) -> pd.DataFrame:
    """Return the tests of `against_each` on each family's mean gain, with 95% bootstrap intervals.

    The datasets of a family are not independent, so each family counts once.
    """
    behind = losses.sub(losses[name], axis=0)
    means = behind.groupby(families).mean()
    rows = against_each(means, name, rope, seed).rename(columns={"datasets": "families"})
    rows["datasets"] = rows["against"].map(behind.count())
    bounds = [_mean_interval(means[rival].dropna().to_numpy(), seed) for rival in rows["against"]]
    rows[["mean_gain_low", "mean_gain_high"]] = np.reshape(bounds, (-1, 2))
    return rows


def unit_of(tests: pd.DataFrame) -> str:
    """Return the column that says how many wins, ties and losses each row of tests has."""
    return "families" if "families" in tests else "datasets"


def _mean_interval(values: np.ndarray, seed: int) -> np.ndarray:
    resamples = np.random.default_rng(seed).choice(values, (DRAWS, len(values)))
    return np.quantile(resamples.mean(axis=1), [0.025, 0.975])


def bayesian_signed_rank(gains: np.ndarray, rope: float, seed: int) -> np.ndarray:
    """Return the posterior chances that a gain is above `rope`, within it, or below −`rope`.

    References
    ----------
    Benavoli, Corani, Demšar and Zaffalon (2017). Time for a change: a tutorial for comparing
    multiple classifiers through Bayesian analysis. JMLR 18.
    """
    values = np.append(0, gains)
    walsh = ((values[:, None] + values) / 2).round(DECIMALS)
    weights = np.random.default_rng(seed).dirichlet(np.append(PRIOR, np.ones(len(gains))), DRAWS)
    above, below = (
        ((weights @ np.heaviside(side - rope, 0.5)) * weights).sum(axis=1)
        for side in (walsh, -walsh)
    )
    likeliest = np.argmax([above, 1 - above - below, below], axis=0)
    return np.bincount(likeliest, minlength=3) / DRAWS


def by_measure(losses: pd.DataFrame, name: str, features: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Return how the algorithm's rank correlates with each measure, the strongest first.

    A p-value is the chance that any of the measures would correlate as strongly with shuffled
    ranks, so it allows for their number and for their overlap.

    References
    ----------
    Westfall and Young (1993). Resampling-Based Multiple Testing. Wiley.
    """
    losses = losses[losses[name].notna() & (losses.count(axis=1) > 1)]
    places, won, features = ranks(losses)[name], winners(losses)[name], features.loc[losses.index]
    features = features.loc[:, (features.count() >= MIN_DATASETS) & (features.nunique() > 1)]
    if features.empty or places.nunique() < 2:
        return pd.DataFrame()
    measures, target = _unit_ranks(features), _unit_ranks(places.to_frame())[:, 0]
    correlations = target @ measures
    shuffled = np.random.default_rng(seed).permuted(np.tile(target, (SHUFFLES, 1)), axis=1)
    strongest = np.abs(shuffled @ measures).max(axis=1, keepdims=True)
    as_strong = (strongest >= np.abs(correlations) - 1e-12).sum(axis=0)

    # Where most datasets share the highest value, none lies above the median.
    cuts = np.minimum(features.median(), features.where(features < features.max()).max())
    rows = pd.DataFrame({"algorithm": name, "correlation": correlations, "cut": cuts})
    rows["p_adjusted"] = (1 + as_strong) / (1 + SHUFFLES)
    for side, members in {"low": features <= cuts, "high": features > cuts}.items():
        rows[f"datasets_{side}"] = members.sum()
        rows[f"wins_{side}"] = members[won].sum()
        rows[f"rank_{side}"] = members.mul(places, axis=0).sum() / members.sum()
    rows = rows.sort_values("correlation", key=abs, ascending=False, kind="stable")
    return rows.rename_axis("measure").reset_index()


def _unit_ranks(columns: pd.DataFrame) -> np.ndarray:
    """Return centred ranks of length 1, whose products are Spearman's correlations.

    A missing value gets the middle rank.
    """
    centred = (columns.rank() - (columns.count() + 1) / 2).fillna(0).to_numpy()
    return centred / np.linalg.norm(centred, axis=0)
