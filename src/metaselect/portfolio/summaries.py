"""What is kept of a dataset's out-of-fold predictions, once each algorithm's are calibrated."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from metaselect.base.files import atomic
from metaselect.portfolio.cases import Cases
from metaselect.results.folder import OutOfFold, ResultsFolder
from metaselect.tables import write_csv
from metaselect.targets.losses import LOSSES
from metaselect.targets.outcomes import Outcomes
from metaselect.targets.target import Predictions, Target

LOSSES_FILE, DISTANCES_FILE = "calibrated.csv", "distances.npz"
MAX_CELLS = 400_000  # Predictions times classes, per algorithm.


@dataclass(frozen=True, eq=False)
class OutOfFoldSummary:
    """The losses of one dataset's algorithms, and the distances between their predictions."""

    # By algorithm: `brier`, each metric as a loss, and for the best ones its standard error.
    losses: pd.DataFrame
    distances: np.ndarray
    target: Target
    terms: np.ndarray  # A row per algorithm, of its predictions as the row loss has them.
    halves: np.ndarray  # A mask of about half of the predictions, in whole folds where possible.
    weights: np.ndarray  # Of the predictions, with a mean of 1.


def summarise(runs: dict[str, OutOfFold]) -> OutOfFoldSummary:
    """Calibrate and summarise the runs that finished on one dataset. Costs are left out."""
    first = next(iter(runs.values()))
    kept = slice(None, None, 1 + first.scores.size // MAX_CELLS)
    target, truth, folds = first.target, first.truth[kept], first.fold[kept]
    weights = None if first.weights is None else first.weights[kept]
    found = (Predictions(r.predicted[kept], r.scores[kept], r.score_kind) for r in runs.values())
    calibrated = np.array(
        [target.calibrate(p, truth, False, weights).apply(p.scores) for p in found]
    )
    tested = len(np.unique(first.row[kept]))
    plain = [
        Outcomes.of(target, truth, target.predictions(s), tested=tested, weights=weights)
        for s in calibrated
    ]
    squared = [np.average(target.squared_errors(s, truth), weights=weights) for s in calibrated]
    columns, row_weights = {"brier": np.array(squared)}, plain[0].row_weights
    for name in target.metrics:
        loss, tuned = LOSSES[name], plain
        if loss.needs in ("decisions", "values"):
            tuned = [loss.decided(outcomes, outcomes.scores) for outcomes in plain]
        unit = target.scale if loss.has_units else 1.0
        columns[name] = values = loss.as_loss(np.array([loss.value(o) for o in tuned])) / unit
        columns[f"{name}_se"] = errors = np.full(len(runs), np.nan)
        best = np.nan_to_num(values, nan=np.inf).argmin()
        errors[best] = loss.estimate(tuned[best]).standard_error / unit
    residuals = (calibrated - target.encode(truth)) * np.sqrt(row_weights)[:, None]
    residuals = residuals.reshape(len(runs), -1)
    products = residuals @ residuals.T
    # On the scale of the target's own squared errors, which are the products' diagonal.
    products *= columns["brier"].sum() / (np.trace(products) or 1)
    return OutOfFoldSummary(
        pd.DataFrame(columns, pd.Index(list(runs), name="algorithm")),
        np.diag(products)[:, None] + np.diag(products) - 2 * products,
        target,
        np.array([target.row_terms(scores, truth) for scores in calibrated]),
        (folds if folds.any() else np.arange(len(truth))) % 2 == 0,
        row_weights,
    )


def write_summaries(summaries: dict[str, OutOfFoldSummary], folder: Path) -> list[Path]:
    """Write each dataset's calibrated losses and prediction distances."""
    losses = pd.concat({name: each.losses for name, each in summaries.items()}, names=["dataset"])
    # Each dataset's upper triangle, in the order of the table's rows.
    triangles = [f.distances[np.triu_indices(len(f.losses), 1)] for f in summaries.values()]
    with atomic(folder / DISTANCES_FILE) as scratch:
        np.savez_compressed(scratch, roots=np.sqrt(np.concatenate(triangles).clip(0)).astype("<f2"))
    return [write_csv(losses.reset_index(), folder / LOSSES_FILE), folder / DISTANCES_FILE]


def read_cases(folder: ResultsFolder, losses: pd.DataFrame, floor: float) -> Cases:
    """Read the cases of a study. `losses` is the folder's table of calibrated losses."""
    with np.load(folder.path / DISTANCES_FILE) as stored:
        triangles = stored["roots"].astype(np.float64) ** 2
    rows, datasets = pd.factorize(losses["dataset"])
    columns, algorithms = pd.factorize(losses["algorithm"])
    brier = np.full((len(datasets), len(algorithms)), np.nan)
    brier[rows, columns] = losses["brier"]
    distances, start = np.zeros((*brier.shape, len(algorithms))), 0
    for row, matrix in enumerate(distances):
        ran = columns[rows == row]
        first, second = np.triu_indices(len(ran), 1)
        matrix[ran[first], ran[second]] = triangles[start : start + len(first)]
        start += len(first)
    return Cases(pd.DataFrame(brier, datasets, algorithms), distances + distances.mT, floor)
