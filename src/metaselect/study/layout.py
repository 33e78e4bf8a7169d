"""This module says where a study keeps its working files and the receipts of finished jobs."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from metaselect.base.files import write_text
from metaselect.study.checksums import key_of


@dataclass(frozen=True)
class Receipt:
    """A receipt records what a job was made from and what it left. It is copied with the folder."""

    key: str | None  # Of its settings and code. None if it is to be tried again.
    sources: dict[str, str]  # The checksum of each of the user's files that it read.
    helpers: dict[str, str]  # And of each module that was traced in it.
    # These three go by paths within the results folder.
    inputs: dict[str, str]  # Checksums.
    files: dict[str, int]  # Sizes of what it wrote.
    stored: dict[str, int]  # Sizes of the runs and measures that it stands on.
    summary: list[str]


class Layout:
    """A layout gives the paths of the working files within a results folder."""

    def __init__(self, results: Path) -> None:
        self.results = results
        self.datasets = results / "datasets"
        self.logs = results / "logs"
        self.store = results / "store"
        self.flags = self.store / "flags.json"
        self.lock = self.store / "lock"

    def dataset(self, dataset: str) -> Path:
        """Return the folder of a dataset's records."""
        return self.datasets / dataset

    def receipt(self, rule: str, dataset: str | None) -> Path:
        """Return the path of a job's receipt."""
        return Path(f"{self.store}/receipts/{rule}{f'/{dataset}' if dataset else ''}.json")

    def read_receipt(self, rule: str, dataset: str | None = None) -> Receipt | None:
        """Return a job's receipt, or None if it is absent or damaged."""
        try:
            return Receipt(**json.loads(self.receipt(rule, dataset).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def write_receipt(self, rule: str, dataset: str | None, receipt: Receipt) -> None:
        """Save a job's receipt."""
        write_text(self.receipt(rule, dataset), json.dumps(vars(receipt)))


def path_safe(name: str) -> str:
    """Return the name if it is safe in any path or command, or else a likeness with a checksum."""
    if re.fullmatch(r"\w[\w.+-]{0,59}", name):
        return name
    likeness = re.sub(r"\W+", "-", name).strip("-")[:40]
    return f"{likeness or 'dataset'}-{key_of(name)[:8]}"
