"""A study's portfolio, and how well it blends on the families that it was not learnt from."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from metaselect.metalearning.similarity import distances_between
from metaselect.metalearning.table import read_results
from metaselect.portfolio.cases import Cases
from metaselect.portfolio.order import Portfolio
from metaselect.portfolio.summaries import (
    LOSSES_FILE,
    OutOfFoldSummary,
    read_cases,
    summarise,
    write_summaries,
)
from metaselect.portfolio.timing import Timing, shape_columns
from metaselect.race.ensemble_selection import ensemble_selection
from metaselect.race.order import next_entrant
from metaselect.results.folder import ResultsFolder
from metaselect.tables import write_csv

SIZES = 1, 2, 4, 8
ORDER_COLUMNS = ["position", "algorithm", "gain", "seconds"]
BLEND_LOSS_COLUMNS = {"classification": "relative_log_loss", "regression": "relative_squared_error"}


def write_portfolio(folder: ResultsFolder) -> list[Path]:
    """Write the tables and return their paths. Imported results get empty ones."""
    errors, summaries = folder.table("errors", "predictions"), {}
    for dataset, rows in errors.dropna(subset="predictions").groupby("dataset"):
        runs = {name: folder.predictions(str(dataset), name) for name in rows["algorithm"]}
        summaries[str(dataset)] = summarise({name: run for name, run in runs.items() if run})
    columns = ["dataset", "order", "members", BLEND_LOSS_COLUMNS[folder.task], "time_share"]
    order, scores = pd.DataFrame(columns=ORDER_COLUMNS), pd.DataFrame(columns=columns)
    files = []
    if summaries:
        files = write_summaries(summaries, folder.path)
        floor = next(iter(summaries.values())).target.score_floor
        cases = read_cases(folder, folder.table(Path(LOSSES_FILE).stem), floor)
        shapes = folder.table("datasets").set_index("dataset").loc[list(summaries)]
        timing = Timing(errors, shapes)
        order = fixed_order(cases, timing.seconds)
        features = read_results(folder.path).features.reindex(shapes.index)
        scores = pd.DataFrame(
            _left_out(summaries, cases, errors, shapes, features), columns=columns
        )
    tables = {"portfolio.csv": order, "portfolio_evaluation.csv": scores}
    return files + [write_csv(table, folder.path / name) for name, table in tables.items()]


def fixed_order(cases: Cases, seconds: pd.DataFrame, count: int | None = None) -> pd.DataFrame:
    """Return the algorithms in the order of their mean gain per second over all the datasets."""
    usual = np.exp(np.log(seconds).mean()).dropna()
    left = cases.brier.columns.intersection(usual.index)
    rows: list[tuple[int, str, float, float]] = []
    for position in range(min(count or len(left), len(left))):
        chosen = [row[1] for row in rows]
        gains = pd.Series(cases.gains(chosen).mean(axis=0), cases.brier.columns)[left].drop(chosen)
        best = next_entrant(gains, usual, not chosen)
        rows.append((position + 1, best, gains[best] if chosen else np.nan, usual[best]))
    return pd.DataFrame(rows, columns=ORDER_COLUMNS)


def _left_out(
    summaries: dict[str, OutOfFoldSummary],
    cases: Cases,
    errors: pd.DataFrame,
    shapes: pd.DataFrame,
    features: pd.DataFrame,
) -> Iterator[tuple[str, str, int, float, float]]:
    """Yield the scores of each dataset's real blends, in orders learnt without its family."""
    families = shapes["family"].fillna(shapes.index.to_series())
    seconds = Timing(errors, shapes).seconds
    for family in families.unique() if families.nunique() > 1 else ():
        others, own = families.index[families != family], families.index[families == family]
        known, timing = cases.take(others, cases.brier.columns), Timing(errors, shapes.loc[others])
        fixed = fixed_order(known, timing.seconds, max(SIZES))["algorithm"]
        distances = distances_between(features.loc[own], features.loc[others])
        for name in own:
            ran = summaries[name].losses.index
            shape = shape_columns(shapes).loc[name]
            portfolio = Portfolio.near(known, distances.loc[name], shapes["rows"], shape["rows"])
            orders = {
                "fixed": [algorithm for algorithm in fixed if algorithm in ran],
                "adaptive": _adaptive(portfolio, timing.expected(*shape), summaries[name]),
            }
            blends = {
                (kind, size): order[:size] for kind, order in orders.items() for size in SIZES
            }
            summary = summaries[name]
            best = summary.target.row_loss.mean(summary.terms, summary.weights).min() + cases.floor
            for (kind, size), members in (blends | {("all", len(ran)): list(ran)}).items():
                if members:
                    loss = _held_out_loss(summaries[name], members) + cases.floor
                    share = seconds.loc[name, members].sum() / seconds.loc[name].sum()
                    yield name, kind, size, loss / best, share


def _adaptive(portfolio: Portfolio, seconds: pd.Series, summary: OutOfFoldSummary) -> list[str]:
    """Order the algorithms as `recommend` does, in the light of each result."""
    scores, measured = summary.losses["brier"], dict[str, float]()
    left = scores.index.intersection(seconds.index)
    for _ in range(min(max(SIZES), len(left))):
        gains = portfolio.gains(measured)[left.difference(list(measured))]
        best = next_entrant(gains, seconds, not measured)
        measured[best] = scores[best]
    return list(measured)


def _held_out_loss(summary: OutOfFoldSummary, members: list[str]) -> float:
    """Return the blend's loss, with each half of the predictions weighted as suits the other."""
    given = summary.terms[summary.losses.index.get_indexer(pd.Index(members))]
    loss, weights = summary.target.row_loss, summary.weights
    if summary.halves.all():
        return float(loss.mean(given.mean(axis=0), weights))
    halves = summary.halves, ~summary.halves
    parts = [
        ensemble_selection(given[:, ~half], loss, weights[~half]) @ given[:, half]
        for half in halves
    ]
    return float(loss.mean(np.concatenate(parts), np.concatenate([weights[h] for h in halves])))
