"""This module marks datasets that were not split at random, or whose random folds may flatter."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import pandas as pd

NOT_RANDOM, MAY_FLATTER = "†", "‡"


class Mark(NamedTuple):
    """A mark is the sign that follows a dataset's name, and the reason for it."""

    sign: str
    reason: str


@dataclass(frozen=True)
class SplitMarks:
    """These are the marks of a study's datasets."""

    by_dataset: dict[str, Mark]

    @classmethod
    def of(cls, datasets: pd.DataFrame) -> Self:
        """Read the marks from datasets.csv. An imported or older table may lack the columns."""
        rows = datasets.reindex(columns=["dataset", "split", "split_reason", "split_caveat"])
        marks = {}
        for dataset, split, reason, caveat in rows.astype(object).fillna("").to_numpy():
            if split not in ("", "random"):
                marks[dataset] = Mark(NOT_RANDOM, f"{reason} {caveat}".strip())
            elif caveat:
                marks[dataset] = Mark(MAY_FLATTER, caveat)
        return cls(marks)

    def label(self, dataset: str) -> str:
        """Return the dataset's name, followed by its sign if it has one."""
        return dataset + self.by_dataset[dataset].sign if dataset in self.by_dataset else dataset

    def reasons(self, sign: str) -> dict[str, list[str]]:
        """Return each reason for a sign, with the datasets that share it."""
        shared: dict[str, list[str]] = {}
        for dataset, mark in self.by_dataset.items():
            if mark.sign == sign:
                shared.setdefault(mark.reason, []).append(dataset)
        return shared

    @property
    def footnotes(self) -> list[str]:
        """A paragraph for each sign in use, with its datasets and their reasons."""
        return [
            f"{sign} "
            + " ".join(f"{', '.join(names)}: {reason}" for reason, names in reasons.items())
            for sign in (NOT_RANDOM, MAY_FLATTER)
            if (reasons := self.reasons(sign))
        ]

    def annotate(self, by_dataset: pd.DataFrame) -> pd.DataFrame:
        """Lay out a table for its CSV file, with a last column of reasons if there are any."""
        table = by_dataset.reset_index(allow_duplicates=True)
        if self.by_dataset:
            notes = {name: mark.reason for name, mark in self.by_dataset.items()}
            column = [notes.get(name, "") for name in by_dataset.index]
            table.insert(table.shape[1], "split_note", column, allow_duplicates=True)
        return table
