"""This section compares each algorithm or meta-learner in focus with all the others."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from metaselect.metalearning.descriptive import descriptive_measures
from metaselect.metalearning.settings import ORACLE
from metaselect.metalearning.table import read_results
from metaselect.report.exhibits import Exhibits
from metaselect.report.focus import (
    against_each,
    against_each_by_family,
    by_measure,
    focused,
    members_of,
    unit_of,
)
from metaselect.report.formatting import Columns, intervals, p_value, significant_digits, tabulate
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
    """These are the facts about one algorithm or meta-learner that focus.html puts in words."""

    name: str
    unit: str  # What the tests count: "datasets", or for a meta-learner "families".
    better: list[str]  # The rivals that it is significantly better than.
    worse: list[str]
    undecided: list[str]
    datasets_needed: int | None  # Where there are too few for any test to succeed.
    link: dict[str, Any] | None  # With the measure that goes most closely with its rank.


def build(results: Results, exhibits: Exhibits) -> list[FocusSection]:
    """Write the section's figures and tables, and return the facts of each name in focus."""
    algorithms, learners = in_focus(results)
    return _algorithms(results, exhibits, algorithms) + _learners(results, exhibits, learners)


def in_focus(results: Results) -> tuple[list[str], list[str]]:
    """Return the algorithms and the meta-learners in focus. A name of both means the algorithm."""
    names, algorithms = results.config.get("focus", []), results.wide("loss").columns
    listed = results.folder.table("selection", "meta_learner")["meta_learner"]
    learners = [name for name in listed if name != ORACLE]
    rest = [name for name in names if not members_of(name, algorithms)]
    return focused(names, algorithms, learners), focused(rest, learners)


def _algorithms(results: Results, exhibits: Exhibits, names: list[str]) -> list[FocusSection]:
    losses, seed = results.wide("loss"), results.config.get("seed", 0)
    features = _measures(results).reindex(losses.index) if names else pd.DataFrame()
    tests = [against_each(losses, name, results.rope, seed) for name in names]
    rivals = _with_verdicts(tests, RIVAL_COLUMNS)
    links = _stacked([by_measure(losses, name, features, seed) for name in names])
    links = links.reindex(columns=MEASURE_COLUMNS)

    is_wanted = bool(results.config.get("focus"))
    exhibits.save("focus.csv", rivals, even_if_empty=is_wanted)
    exhibits.save("focus_measures.csv", links, even_if_empty=is_wanted)
    exhibits.draw("focus", len(rivals) > 0, plot_focus, rivals)
    _add_rival_table(exhibits, "focus", rivals)
    _add_measure_table(exhibits, links.groupby("algorithm").head(MEASURES_SHOWN))
    return [_describe(name, rivals, links) for name in names]


def _learners(results: Results, exhibits: Exhibits, names: list[str]) -> list[FocusSection]:
    choices = results.folder.table(
        "selection_choices", "meta_learner", "dataset", "family", "regret"
    )
    choices = choices[choices["meta_learner"] != ORACLE]
    regrets = choices.pivot(index="dataset", columns="meta_learner", values="regret")
    families, seed = choices.groupby("dataset")["family"].first(), results.config.get("seed", 0)
    tests = [
        against_each_by_family(regrets, families, name, results.rope, seed)
        for name in names
        if name in regrets
    ]
    rivals = _with_verdicts(tests, [*RIVAL_COLUMNS, "families", "mean_gain_low", "mean_gain_high"])
    exhibits.save("selection_focus.csv", rivals, even_if_empty=bool(results.config.get("focus")))
    exhibits.draw("selection_focus", len(rivals) > 0, plot_focus, rivals)
    _add_rival_table(exhibits, "selection_focus", rivals)
    return [_describe(name, rivals, pd.DataFrame(columns=MEASURE_COLUMNS)) for name in names]


def _with_verdicts(tests: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    """Return the tests in one table, with each name's hardest rivals first."""
    rivals = _stacked(tests).reindex(columns=[*columns, "ahead"])
    verdicts = rivals["ahead"].map({True: "better", False: "worse"})
    rivals["verdict"] = verdicts.where(rivals["p_adjusted"] < SIGNIFICANCE_LEVEL, "undecided")
    rivals["lead"] = (rivals["wins"] - rivals["losses"]) / rivals[unit_of(rivals)]
    return rivals.sort_values(["algorithm", "lead", "mean_gain"])[columns]


def _measures(results: Results) -> pd.DataFrame:
    """Return the measures that say what kind of dataset it is, and the user's own."""
    features = read_results(results.folder).features
    kept = set(descriptive_measures(features.columns))
    return features[[m for m in features if m in kept or results.is_own_measure(m)]]


def _stacked(parts: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def _describe(name: str, rivals: pd.DataFrame, links: pd.DataFrame) -> FocusSection:
    rivals, links = (rows[rows["algorithm"] == name] for rows in (rivals, links))
    better, worse, undecided = (
        list(rivals.loc[rivals["verdict"] == verdict, "against"])
        for verdict in ("better", "worse", "undecided")
    )
    needed = datasets_needed(max(len(rivals), 1))
    unit = unit_of(rivals)
    too_few = rivals[unit].max() < needed
    link = next(iter(links.to_dict("records")), None)
    return FocusSection(name, unit, better, worse, undecided, needed if too_few else None, link)


def _add_rival_table(exhibits: Exhibits, key: str, rivals: pd.DataFrame) -> None:
    of_learners = "families" in rivals
    caption = (
        f"Wins, ties and losses of {', '.join(rivals['algorithm'].unique())} against each rival, "
        "and Wilcoxon's test with Holm's correction for each one's rivals alone. Bold rows differ. "
        "The last three columns are the probabilities of the Bayesian signed-rank test."
    )
    columns: Columns = {
        "algorithm": ("Meta-learner" if of_learners else "Algorithm", ""),
        "against": ("Against", ""),
        "wins": ("Wins", ".0f"),
        "ties": ("Ties", ".0f"),
        "losses": ("Losses", ".0f"),
        **(
            {"mean_gain": ("Gain", ".4f"), "interval": ("95% interval", str)} if of_learners else {}
        ),
        "p_value": ("p", p_value),
        "p_adjusted": ("Corrected p", p_value),
        "prob_better": ("Better", ".2f"),
        "prob_equivalent": ("Equivalent", ".2f"),
        "prob_worse": ("Worse", ".2f"),
    }
    if of_learners:
        caption += " Each family of datasets counts once, by its mean regret."
        rivals = rivals.assign(interval=intervals(rivals, "mean_gain", ".4f"))
    bold = np.broadcast_to((rivals[["verdict"]] != "undecided").to_numpy(), rivals.shape)
    if rivals["algorithm"].nunique() == 1:
        del columns["algorithm"]
    exhibits.add(tabulate(key, caption, rivals, columns, bold))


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
