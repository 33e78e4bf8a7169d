"""This section compares each algorithm that the study is about with all the others."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from metaselect.metalearning.descriptive import descriptive_measures
from metaselect.metalearning.table import read_results
from metaselect.report.exhibits import Exhibits
from metaselect.report.focus import against_each, by_measure, focused
from metaselect.report.formatting import Columns, p_value, significant_digits, tabulate
from metaselect.report.plots.focus import plot_focus
from metaselect.report.rank_tests import SIGNIFICANCE_LEVEL, datasets_needed
from metaselect.report.results import Results

MEASURES_SHOWN = 8
RIVAL_COLUMNS = [
    *("algorithm", "against", "wins", "ties", "losses", "p_value", "p_adjusted", "verdict"),
    *("prob_better", "prob_equivalent", "prob_worse", "datasets", "mean_gain", "median_gain"),
]
MEASURE_COLUMNS = [
    *("algorithm", "measure", "correlation", "p_adjusted", "cut"),
    *(f"{figure}_{side}" for side in ("low", "high") for figure in ("datasets", "wins", "rank")),
]


@dataclass(frozen=True)
class FocusSection:
    """These are the facts about one algorithm that focus.html puts in words."""

    name: str
    better: list[str]  # The rivals that it is significantly better than.
    worse: list[str]
    undecided: list[str]
    datasets_needed: int | None  # Where there are too few for any test to succeed.
    link: dict[str, Any] | None  # With the measure that goes most closely with its rank.


def build(results: Results, exhibits: Exhibits) -> list[FocusSection]:
    """Write the section's figure and tables, and return the facts of each algorithm in focus."""
    losses, seed = results.wide("loss"), results.config.get("seed", 0)
    names = focused(results.config.get("focus", []), losses.columns)
    features = _measures(results).reindex(losses.index) if names else pd.DataFrame()
    rivals = _stacked([against_each(losses, name, results.rope, seed) for name in names])
    rivals = rivals.reindex(columns=[*RIVAL_COLUMNS, "ahead"])
    verdicts = rivals["ahead"].map({True: "better", False: "worse"})
    rivals["verdict"] = verdicts.where(rivals["p_adjusted"] < SIGNIFICANCE_LEVEL, "undecided")
    rivals["lead"] = (rivals["wins"] - rivals["losses"]) / rivals["datasets"]
    rivals = rivals.sort_values(["algorithm", "lead", "mean_gain"])[RIVAL_COLUMNS]
    links = _stacked([by_measure(losses, name, features, seed) for name in names])
    links = links.reindex(columns=MEASURE_COLUMNS)

    exhibits.save("focus.csv", rivals, even_if_empty=bool(names))
    exhibits.save("focus_measures.csv", links, even_if_empty=bool(names))
    exhibits.draw("focus", len(rivals) > 0, plot_focus, rivals)
    _add_rival_table(exhibits, rivals)
    _add_measure_table(exhibits, links.groupby("algorithm").head(MEASURES_SHOWN))
    return [
        _describe(name, rivals[rivals["algorithm"] == name], links[links["algorithm"] == name])
        for name in names
    ]


def _measures(results: Results) -> pd.DataFrame:
    """Return the measures that say what kind of dataset it is, and the user's own."""
    features = read_results(results.folder).features
    groups = results.config.get("metafeatures", [])
    own = tuple(f"{group['name']}." for group in groups if isinstance(group, dict))
    kept = set(descriptive_measures(features.columns))
    return features[[m for m in features if m in kept or m.startswith(own)]]


def _stacked(parts: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def _describe(name: str, rivals: pd.DataFrame, links: pd.DataFrame) -> FocusSection:
    better, worse, undecided = (
        list(rivals.loc[rivals["verdict"] == verdict, "against"])
        for verdict in ("better", "worse", "undecided")
    )
    needed = datasets_needed(max(len(rivals), 1))
    too_few = rivals["datasets"].max() < needed
    link = next(iter(links.to_dict("records")), None)
    return FocusSection(name, better, worse, undecided, needed if too_few else None, link)


def _add_rival_table(exhibits: Exhibits, rivals: pd.DataFrame) -> None:
    caption = (
        f"Wins, ties and losses of {', '.join(rivals['algorithm'].unique())} against each rival, "
        "and Wilcoxon's test with Holm's correction for each one's rivals alone. Bold rows differ. "
        "The last three columns are the probabilities of the Bayesian signed-rank test."
    )
    columns: Columns = {
        "algorithm": ("Algorithm", ""),
        "against": ("Against", ""),
        "wins": ("Wins", ".0f"),
        "ties": ("Ties", ".0f"),
        "losses": ("Losses", ".0f"),
        "p_value": ("p", p_value),
        "p_adjusted": ("Corrected p", p_value),
        "prob_better": ("Better", ".2f"),
        "prob_equivalent": ("Equivalent", ".2f"),
        "prob_worse": ("Worse", ".2f"),
    }
    bold = np.broadcast_to((rivals[["verdict"]] != "undecided").to_numpy(), rivals.shape)
    if rivals["algorithm"].nunique() == 1:
        del columns["algorithm"]
    exhibits.add(tabulate("focus", caption, rivals, columns, bold))


def _add_measure_table(exhibits: Exhibits, links: pd.DataFrame) -> None:
    caption = (
        "The measures that go most closely with the algorithm's rank, by Spearman's correlation, "
        "and its mean rank on the datasets up to the cut and above it. "
        "The p-values allow for all the measures tried."
    )
    columns: Columns = {
        "algorithm": ("Algorithm", ""),
        "measure": ("Measure", ""),
        "correlation": ("Correlation", ".2f"),
        "p_adjusted": ("Corrected p", p_value),
        "cut": ("Cut", significant_digits),
        "rank_low": ("Rank up to it", ".1f"),
        "rank_high": ("Rank above", ".1f"),
    }
    exhibits.add(tabulate("focus_measures", caption, links, columns))
