"""How the algorithms did: their ranking, the tests, the heat map and their speed."""

from dataclasses import dataclass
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
)
from metaselect.report.plots import heat_map
from metaselect.report.plots.critical_difference import plot_critical_difference
from metaselect.report.plots.speed import plot_speed
from metaselect.report.rank_tests import RankTests, rank_tests
from metaselect.report.results import Results

MIN_SECONDS = 1e-6  # A time below the clock's resolution reads as zero, which has no logarithm.


class Cell(NamedTuple):
    algorithm: str
    band: int
    norm_error: float
    loss: float
    status: str


@dataclass(frozen=True, eq=False)
class Algorithms:
    summary: pd.DataFrame  # A row per algorithm, the best first.
    tests: RankTests | None
    heat: dict[str, list[Cell]]  # By dataset.
    key: list[tuple[str, str]]  # The colour and name of each band.
    scored: int  # Datasets with any result.

    @property
    def efficient(self) -> list[dict]:
        """Those that none beats on both time and Norm_error, from the quickest."""
        return self.summary[self.summary["efficient"]].sort_values("seconds").to_dict("records")


def build(results: Results, exhibits: Exhibits) -> Algorithms:
    tests = rank_tests(results.wide("loss"))
    summary = _summarise(results, tests)
    losses, norm_errors, statuses = (
        results.wide(column)[summary["algorithm"]] for column in ("loss", "norm_error", "status")
    )
    scored, threshold = int(losses.notna().any(axis=1).sum()), results.threshold
    exhibits.draw("norm_error", scored > 0, heat_map.plot_heat_map, norm_errors, threshold)
    ranked = tests is not None and tests.datasets > 1
    exhibits.draw("critical_difference", ranked, plot_critical_difference, tests)
    timed = summary[["seconds", "mean_norm_error"]].dropna()
    exhibits.draw("error_against_time", len(timed) > 1, plot_speed, summary)
    exhibits.add(_ranking_table(summary[summary["runs"] > 0]))
    exhibits.add(_pairs_table(tests.pairs if tests and ranked else pd.DataFrame()))
    exhibits.add(_loss_table(losses.dropna(how="all"), results.loss_name))

    grids = heat_map.bands(norm_errors, threshold), *map(np.array, (norm_errors, losses, statuses))
    heat = {
        dataset: [Cell(*cell) for cell in zip(losses.columns, *rows, strict=True)]
        for dataset, *rows in zip(losses.index, *grids, strict=True)
    }
    key = list(zip(heat_map.COLOURS, heat_map.band_names(threshold), strict=True))
    return Algorithms(summary, tests, heat, key, scored)


def _summarise(results: Results, tests: RankTests | None) -> pd.DataFrame:
    """Every mean is over the runs that have a result."""
    losses, norm_errors = results.wide("loss"), results.wide("norm_error")
    seconds = results.wide("fit_seconds_per_1000") + results.wide("predict_seconds_per_1000")
    table = pd.DataFrame(
        {
            "mean_rank": np.nan if tests is None else tests.mean_ranks,
            "runs": losses.count(),
            "wins": winners(losses).sum(),
            "applicable": (results.wide("applicable") == "Applicable").sum(),
            "mean_loss": losses.mean(),
            "mean_norm_error": norm_errors.mean(),
            "median_norm_error": norm_errors.median(),
            "seconds": np.exp(np.log(seconds.where(losses.notna()).clip(MIN_SECONDS)).mean()),
        },
        index=losses.columns,
    )
    timed = table[["seconds", "mean_norm_error"]].dropna()
    by_speed = timed.sort_values(["seconds", "mean_norm_error"])["mean_norm_error"]
    improves = by_speed < by_speed.cummin().shift(fill_value=np.inf)
    table["efficient"] = improves.reindex(table.index, fill_value=False)
    return table.sort_values(["mean_rank", "mean_loss"]).reset_index()


def _ranking_table(summary: pd.DataFrame) -> FormattedTable:
    caption = "Means over the datasets, except that Runs, Best and Applicable count them."
    if summary["seconds"].notna().any():
        caption += " Seconds are for training on 1,000 rows and predicting 1,000."
    columns: Columns = {
        "algorithm": ("Algorithm", ""),
        "mean_rank": ("Rank", ".2f"),
        "runs": ("Runs", ".0f"),
        "wins": ("Best", ".0f"),
        "applicable": ("Applicable", ".0f"),
        "mean_loss": ("Loss", ".4f"),
        "mean_norm_error": ("Norm_error", ".2f"),
        "seconds": ("Seconds", significant_digits),
    }
    return tabulate("algorithms", caption, summary, columns)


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


def _loss_table(losses: pd.DataFrame, loss_name: str) -> FormattedTable:
    caption = f"The {loss_name} of each algorithm on each dataset. The best is bold."
    # Columns go by position, since an algorithm may have any name.
    frame = pd.DataFrame(losses.to_numpy()).assign(dataset=losses.index)
    columns: Columns = {"dataset": ("Dataset", "")}
    columns |= {j: (name, ".4f") for j, name in enumerate(losses)}
    bold = np.pad(winners(losses).to_numpy(dtype=bool), ((0, 0), (0, 1)))
    return tabulate("losses", caption, frame, columns, bold)
