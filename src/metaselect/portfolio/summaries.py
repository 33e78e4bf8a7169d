"""What is kept of a dataset's out-of-fold predictions, once each algorithm's are calibrated."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from metaselect.base.files import atomic
from metaselect.portfolio.cases import Cases, brier_score
from metaselect.race.ensemble_selection import likelihoods
from metaselect.results.folder import OutOfFold, ResultsFolder
from metaselect.tables import write_csv
from metaselect.targets.classes.calibration import Calibration
from metaselect.targets.classes.decision import decided, decision_costs
from metaselect.targets.losses import LOSSES
from metaselect.targets.outcomes import Outcomes, rarer_of_two

LOSSES_FILE, DISTANCES_FILE = "calibrated.csv", "distances.npz"
MAX_CELLS = 400_000  # Predictions times classes, per algorithm.


@dataclass(frozen=True, eq=False)
class Figures:
    # By algorithm: `brier`, each metric as a loss, and for the best ones its standard error.
    losses: pd.DataFrame
    distances: np.ndarray
    likelihoods: np.ndarray  # A row per algorithm.
    halves: np.ndarray  # A mask of about half of the predictions, in whole folds where possible.


def figures_of(runs: dict[str, OutOfFold]) -> Figures:
    """From the runs that finished on one dataset. Costs are left out."""
    first = next(iter(runs.values()))
    kept = slice(None, None, 1 + first.scores.size // MAX_CELLS)
    truth, folds = first.truth[kept], first.fold[kept]
    calibrated = np.array(
        [
            Calibration.fit(run.scores[kept], run.score_kind, truth).apply(run.scores[kept])
            for run in runs.values()
        ]
    )
    positive = rarer_of_two(truth) if len(first.classes) == 2 else None
    tested = len(np.unique(first.row[kept]))
    plain = [
        Outcomes(truth, p, p.argmax(axis=1), positive=positive, tested=tested) for p in calibrated
    ]
    columns = {"brier": np.array([brier_score(scores, truth) for scores in calibrated])}
    for name, loss in LOSSES.items():
        tuned = plain
        if loss.needs == "decisions":
            tuned = [decided(outcomes, decision_costs(loss, outcomes)) for outcomes in plain]
        columns[name] = values = loss.as_loss(np.array([loss.value(each) for each in tuned]))
        columns[f"{name}_se"] = errors = np.full(len(runs), np.nan)
        best = np.nan_to_num(values, nan=np.inf).argmin()
        errors[best] = loss.estimate(tuned[best]).standard_error
    flat = calibrated.reshape(len(runs), -1)
    products = flat @ flat.T / (2 * len(truth))
    return Figures(
        pd.DataFrame(columns, pd.Index(list(runs), name="algorithm")),
        np.diag(products)[:, None] + np.diag(products) - 2 * products,
        np.array([likelihoods(scores, truth) for scores in calibrated]),
        (folds if folds.any() else np.arange(len(truth))) % 2 == 0,
    )


def write_figures(figures: dict[str, Figures], folder: Path) -> list[Path]:
    """By dataset."""
    losses = pd.concat({name: each.losses for name, each in figures.items()}, names=["dataset"])
    # Each dataset's upper triangle, in the order of the table's rows.
    triangles = [f.distances[np.triu_indices(len(f.losses), 1)] for f in figures.values()]
    with atomic(folder / DISTANCES_FILE) as scratch:
        np.savez_compressed(scratch, roots=np.sqrt(np.concatenate(triangles).clip(0)).astype("<f2"))
    return [write_csv(losses.reset_index(), folder / LOSSES_FILE), folder / DISTANCES_FILE]


def read_cases(folder: ResultsFolder, losses: pd.DataFrame) -> Cases:
    """`losses` is the folder's table of calibrated losses."""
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
    return Cases(pd.DataFrame(brier, datasets, algorithms), distances + distances.mT)
