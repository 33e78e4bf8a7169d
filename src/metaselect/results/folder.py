"""A results folder as its readers see it: the tables, the provenance and the predictions."""

import json
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from metaselect.errors import InputError
from metaselect.tables import read_csv
from metaselect.targets.classes.target import Classes, rarer_of_two
from metaselect.targets.target import Target

FORMAT = 2  # Of everything in a results folder. Format 1 has the same tables and predictions.


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """One algorithm's predictions on one dataset, an element per tested row, fold after fold."""

    row: np.ndarray  # The position among the dataset's rows that have a class.
    repeat: np.ndarray
    fold: np.ndarray
    truth: np.ndarray  # Positions in `classes`.
    predicted: np.ndarray  # The estimator's own choice, before any costs.
    scores: np.ndarray  # A column per class.
    score_kind: str  # "probability", "margin" or "vote".
    classes: list[str]

    @property
    def target(self) -> Target:
        """The target that was predicted, without the dataset's costs or positive class."""
        positive = rarer_of_two(self.truth) if len(self.classes) == 2 else None
        return Classes(tuple(self.classes), positive=positive)


class ResultsFolder:
    """Reads a folder of this or any earlier format."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)

    @cached_property
    def provenance(self) -> dict[str, Any]:
        """The config, checksums and versions that made the folder."""
        try:
            record = json.loads((self.path / "provenance.json").read_bytes())
            is_newer = record["format"] > FORMAT
        except (OSError, ValueError, KeyError, TypeError):
            raise InputError(
                f"{self.path} has no readable provenance.json. "
                "Give a finished study's results folder."
            ) from None
        if is_newer:
            raise InputError(f"{self.path} was written by a newer metaselect. Upgrade to read it.")
        return record

    def table(self, name: str, *needed: str) -> pd.DataFrame:
        """`name`.csv. An absent table reads as empty, and an absent `needed` column as NaN."""
        path = self.path / f"{name}.csv"
        table = read_csv(path) if path.exists() else pd.DataFrame()
        return table.reindex(columns=list(dict.fromkeys([*table, *needed])))

    def predictions(self, dataset: str, algorithm: str) -> OutOfFold | None:
        """None where the run has none: it failed, or its loss was imported."""
        if (name := self._prediction_files.get((dataset, algorithm))) is None:
            return None
        try:
            with np.load(self.path / name) as stored:
                arrays: dict[str, Any] = {f.name: stored[f.name] for f in fields(OutOfFold)}
        except FileNotFoundError:
            raise InputError(f"{self.path / name} is gone. Run the study again.") from None
        plain = {key: arrays[key].tolist() for key in ("score_kind", "classes")}
        return OutOfFold(**arrays | plain)

    @cached_property
    def _prediction_files(self) -> dict[tuple[str, str], str]:
        runs = self.table("errors", "dataset", "algorithm", "predictions")
        return runs.set_index(["dataset", "algorithm"])["predictions"].dropna().to_dict()
