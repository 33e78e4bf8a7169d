"""This module reads a results folder: its tables, its provenance and its predictions."""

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
from metaselect.targets.numbers.target import Numbers
from metaselect.targets.target import Target

# Of everything in a results folder. Formats 1 and 2 have the same tables and predictions, but only
# of classes.
FORMAT = 3
_FIX = "Give the results folder of a finished study."


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """These are one algorithm's predictions on one dataset's tested rows, fold after fold."""

    row: np.ndarray  # The position among the dataset's rows that have a target.
    repeat: np.ndarray
    fold: np.ndarray
    truth: np.ndarray  # Positions in `classes`, or numbers.
    predicted: np.ndarray  # The estimator's own choice, before any costs.
    scores: np.ndarray  # A column per class, or one with the predicted number.
    score_kind: str  # "probability", "margin", "vote" or "value".
    classes: list[str]  # Empty for a numeric target.
    weights: np.ndarray | None = None  # Of the rows, or None if they count equally.

    @property
    def target(self) -> Target:
        """The target that was predicted, without the dataset's costs or positive class."""
        if not self.classes:
            return Numbers.of(self.truth)
        positive = rarer_of_two(self.truth) if len(self.classes) == 2 else None
        return Classes(tuple(self.classes), positive=positive)


class ResultsFolder:
    """This class reads a results folder of the present format, or of any earlier one."""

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

    @cached_property
    def task(self) -> str:
        """The study's task. A user's imported table, or a folder before format 3, is of classes."""
        return str(next(iter(self.table("datasets", "task")["task"].dropna()), Classes.task))

    @property
    def comparable_loss(self) -> str:
        """The column of errors.csv whose losses can be compared between datasets."""
        return "relative_loss" if self.task == Numbers.task else "loss"

    def table(self, name: str, *needed: str) -> pd.DataFrame:
        """Return `name`.csv. An absent table is empty, and an absent `needed` column is NaN."""
        table = self._read_table(name) if self.has(f"{name}.csv") else pd.DataFrame()
        return table.reindex(columns=list(dict.fromkeys([*table, *needed])))

    def indexed_table(self, name: str, keys: list[str], *needed: str) -> pd.DataFrame:
        """Return `name`.csv indexed by `keys`. The file and the `needed` columns must exist."""
        table, path = self._read_table(name), self.path / f"{name}.csv"
        for column in (*keys, *needed):
            if column not in table:
                raise InputError(f"{path} has no column {column!r}. {_FIX}")
        repeated = table.loc[table.duplicated(keys), keys]
        if len(repeated):
            raise InputError(f"{path} has two rows for {repeated.iloc[0].tolist()}. Remove one.")
        return table.set_index(keys)

    def record(self, name: str) -> dict[str, Any]:
        """Return the content of `name`.json, which is empty if the file is absent."""
        file = f"{name}.json"
        return json.loads((self.path / file).read_bytes()) if self.has(file) else {}

    def has(self, file: str) -> bool:
        """Return whether the folder has a file of this name."""
        return (self.path / file).exists()

    def predictions(self, dataset: str, algorithm: str) -> OutOfFold | None:
        """Return a run's predictions, or None if it failed or its loss was imported."""
        if (name := self._prediction_files.get((dataset, algorithm))) is None:
            return None
        try:
            with np.load(self.path / name) as stored:
                arrays: dict[str, Any] = {
                    f.name: stored[f.name] for f in fields(OutOfFold) if f.name in stored
                }
        except FileNotFoundError:
            raise InputError(f"{self.path / name} is gone. Run the study again.") from None
        plain = {key: arrays[key].tolist() for key in ("score_kind", "classes")}
        return OutOfFold(**arrays | plain)

    def _read_table(self, name: str) -> pd.DataFrame:
        path = self.path / f"{name}.csv"
        try:
            return read_csv(path)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}. {_FIX}") from error
        except ValueError as error:
            cause = str(error).strip()
            raise InputError(f"{path} is not a study's table ({cause}). {_FIX}") from error

    @cached_property
    def _prediction_files(self) -> dict[tuple[str, str], str]:
        runs = self.table("errors", "dataset", "algorithm", "predictions")
        return runs.set_index(["dataset", "algorithm"])["predictions"].dropna().to_dict()
