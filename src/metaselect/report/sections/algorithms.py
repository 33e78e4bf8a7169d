"""This section shows how the algorithms did: their ranking, the tests and their speed."""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from metaselect.metalearning.ranks import winners
from metaselect.report.exhibits import Exhibits
from metaselect.report.formatting import (
    Columns,
    FormattedTable,
    p_value,
    significant_digits,
    tabulate,
    with_error,
)
from metaselect.report.plots import heat_map
from metaselect.report.plots.critical_difference import plot_critical_difference
from metaselect.report.plots.speed import plot_speed
from metaselect.report.rank_tests import RankTests, rank_tests
from metaselect.report.results import Results
from metaselect.targets.losses import quantity

MIN_SECONDS = 1e-6  # A time below the clock's resolution reads as zero, which has no logarithm.


class Cell(NamedTuple):
    """A cell of the heat map describes one run."""

    algorithm: str
    band: int
    value: float
    loss: float
    status: str


@dataclass(frozen=True, eq=False)
class AlgorithmsSection:
    """These are the facts that algorithms.html puts in words."""

    summary: pd.DataFrame  # A row per algorithm, the best first.
    tests: RankTests | None
    heat: heat_map.HeatMap
    cells: dict[str, list[Cell]]  # Of the heat map, by dataset.
    key: list[tuple[str, str]]  # The colour and name of each band.
    scored: int  # Datasets with any result.

    @property
    def efficient(self) -> list[dict]:
        """The algorithms that none beats on both time and error, the quickest first."""
        return self.summary[self.summary["efficient"]].sort_values("seconds").to_dict("records")


def build(results: Results, exhibits: Exhibits) -> AlgorithmsSection:
    """Write the section's figures and tables, and return its facts."""
    tests = rank_tests(results.wide("loss"), as_given=bool(results.config.get("imported_table")))
    quality = "mean_norm_error" if results.has_norm_errors else "mean_rank"
    summary = _summarise(results, tests, quality)
    losses, norm_errors, statuses = (
        results.wide(column)[summary["algorithm"]] for column in ("loss", "norm_error", "status")
    )
    scored = int(losses.notna().any(axis=1).sum())
    maps = [heat_map.of_ranks(losses), heat_map.of_norm_errors(norm_errors, results.threshold)]
    heat = maps[results.has_norm_errors]
    for each in maps:
        shown = each is heat and scored > 0
        exhibits.draw(each.name, shown, heat_map.plot_heat_map, each, results.marks)
        values = results.marks.annotate(each.values) if shown else pd.DataFrame()
        exhibits.save(f"tables/{each.name}.csv", values)

    ranked = tests is not None and tests.datasets > 1
    exhibits.draw("critical_difference", ranked, plot_critical_difference, tests)
    usual = summary[~summary["seldom_run"]]
    timed = len(usual[["seconds", quality]].dropna()) > 1
    exhibits.draw("error_against_time", timed, plot_speed, usual, quality, results.time_name)
    exhibits.add(_ranking_table(summary[summary["runs"] > 0], results))
    exhibits.add(_pairs_table(tests.pairs if tests and ranked else pd.DataFrame()))
    exhibits.add(_loss_table(losses.dropna(how="all"), results))

    grids = heat.bands, *map(np.array, (heat.values, losses, statuses))
    cells = {
        dataset: [Cell(*cell) for cell in zip(losses.columns, *rows, strict=True)]
        for dataset, *rows in zip(losses.index, *grids, strict=True)
    }
    key = list(zip(heat_map.COLOURS, heat.band_names, strict=True))
    return AlgorithmsSection(summary, tests, heat, cells, key, scored)


def _summarise(results: Results, tests: RankTests | None, quality: str) -> pd.DataFrame:
    """Return a row per algorithm, in which every mean is over the runs that have a result."""
    losses, norm_errors = results.wide("loss"), results.wide("norm_error")
    seconds = results.seconds.where(losses.notna()).clip(MIN_SECONDS)
    applicable = (results.wide("applicable") == "Applicable").sum()
    table = pd.DataFrame(
        {
            "mean_rank": np.nan if tests is None else tests.mean_ranks,
            "adjusted_rank": np.nan if tests is None or tests.complete else tests.adjusted_ranks,
            "runs": losses.count(),
            "wins": winners(losses).sum(),
            "applicable": applicable if results.has_norm_errors else np.nan,
            "mean_loss": losses.mean(),
            "mean_loss_standard_error": losses.sem(),
            "mean_norm_error": norm_errors.mean(),
            "median_norm_error": norm_errors.median(),
            "seconds": np.exp(np.log(seconds).mean()),
        },
        index=losses.columns,
    )
    table["seldom_run"] = table.index.isin(tests.seldom_run if tests else [])
    timed = table.loc[~table["seldom_run"], ["seconds", quality]].dropna()
    by_speed = timed.sort_values(["seconds", quality])[quality]
    improves = by_speed < by_speed.cummin().shift(fill_value=np.inf)
    table["efficient"] = improves.reindex(table.index, fill_value=False)
    return table.sort_values(["seldom_run", "mean_rank", "mean_loss"]).reset_index()


def _ranking_table(summary: pd.DataFrame, results: Results) -> FormattedTable:
    caption = "Means over the datasets, except that Runs, Best and Applicable count them."
    if summary["mean_loss_standard_error"].notna().any():
        caption += " The loss has ± its standard error over the datasets."
    if summary["seconds"].notna().any():
        caption += f" {results.time_name} are a geometric mean."
    if results.has_series:
        caption += (
            " Of time series, an algorithm whose input is series was given the series themselves,"
            " and any other was given TClass's table of their events and statistics."
        )
    columns: Columns = {
        "algorithm": ("Algorithm", ""),
        "input": ("Input", ""),
        "mean_rank": ("Rank", ".2f"),
        "adjusted_rank": ("Adjusted", ".2f"),
        "runs": ("Runs", ".0f"),
        "wins": ("Best", ".0f"),
        "applicable": ("Applicable", ".0f"),
        "mean_loss": ("Relative loss" if results.is_relative else "Loss", str),
        "mean_norm_error": ("Norm_error", ".2f"),
        "seconds": ("Seconds", significant_digits),
    }
    summary = summary.assign(input=summary["algorithm"].map(results.inputs))
    losses = map(with_error, summary["mean_loss"], summary["mean_loss_standard_error"])
    table = tabulate("algorithms", caption, summary.assign(mean_loss=list(losses)), columns)
    return replace(table, values=summary)


def _pairs_table(pairs: pd.DataFrame) -> FormattedTable:
    caption = (
        "Wilcoxon signed-rank tests, with Holm's correction. "
        "Wins, ties and losses are the first algorithm's. Bold pairs differ."
    )
    columns: Columns = {
        "first": ("First", ""),
        "second": ("Second", ""),
        "wins": ("Wins", ".0f"),
        "ties": ("Ties", ".0f"),
        "losses": ("Losses", ".0f"),
        "p_value": ("p", p_value),
        "p_adjusted": ("Corrected p", p_value),
    }
    bold = np.broadcast_to(pairs.reindex(columns=["differ"]).to_numpy(), pairs.shape)
    return tabulate("pairwise_tests", caption, pairs, columns, bold)


def _loss_table(losses: pd.DataFrame, results: Results) -> FormattedTable:
    marks, units = results.marks, ", in its target's units" if results.is_relative else ""
    own = results.wide("own_loss").loc[losses.index, losses.columns]
    caption = (
        f"The {results.own_loss_name} of each algorithm on each dataset{units}. The best is bold."
    )
    errors = _standard_errors(results).loc[losses.index, losses.columns]
    if errors.notna().any(axis=None):
        caption += " Each has ± its standard error over the tested rows."
    cells = np.frompyfunc(partial(with_error, spec=quantity if units else ".4f"), 2, 1)
    # Columns go by position, since an algorithm may have any name.
    frame = pd.DataFrame(cells(own.to_numpy(), errors.to_numpy()))
    frame = frame.assign(dataset=losses.index.map(marks.label))
    columns: Columns = {"dataset": ("Dataset", "")}
    columns |= {j: (name, str) for j, name in enumerate(losses)}
    bold = np.pad(winners(losses).to_numpy(dtype=bool), ((0, 0), (0, 1)))
    table = tabulate("losses", caption, frame, columns, bold)
    return replace(table, values=marks.annotate(own), footnotes=marks.footnotes)


def _standard_errors(results: Results) -> pd.DataFrame:
    """Return each loss's standard error. An older folder has it only where the error ranks."""
    if "loss_standard_error" in results.runs or results.loss.name not in ("error", "rmse"):
        return results.wide("loss_standard_error")
    return results.wide("standard_error")
