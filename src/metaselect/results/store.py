"""Runs and measures, each stored under a key made of all that determines it."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Collection
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from metaselect.base.files import atomic, write_text
from metaselect.evaluation.fitting import Predictions
from metaselect.evaluation.run import Run
from metaselect.evaluation.splits import Design
from metaselect.metafeatures.extract import GroupResult
from metaselect.results.folder import FORMAT

_DAMAGE = (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class Store:
    """A file that cannot be read counts as absent, and is made again."""

    root: Path
    since_ns: int = 0  # So does one that was written before this time.

    def run_file(self, key: str) -> Path:
        return self.root / "runs" / f"{key}.npz"

    def measures_file(self, key: str) -> Path:
        return self.root / "measures" / f"{key}.json"

    def read_run(self, key: str) -> Run | None:
        try:
            with self._find(self.run_file(key)).open("rb") as file, np.load(file) as stored:
                predictions = None
                if "predicted" in stored:
                    kind = str(stored["score_kind"])
                    predictions = Predictions(stored["predicted"], stored["scores"], kind)
                return Run(predictions=predictions, **json.loads(str(stored["about"])))
        except _DAMAGE:
            return None

    def write_run(self, key: str, run: Run, design: Design) -> None:
        about = {name: value for name, value in vars(run).items() if name != "predictions"}
        arrays: dict = {"format": FORMAT, "about": json.dumps(about)}
        if run.predictions is not None:
            sizes = [len(split.test) for split in design.splits]
            arrays |= run.predictions._asdict() | {
                "classes": design.dataset.classes,
                "row": design.rows[design.tested_rows],
                "truth": design.dataset.y[design.tested_rows],
                "fold": np.repeat(np.arange(len(sizes)), sizes),
                "repeat": np.repeat([split.repeat for split in design.splits], sizes),
            }
        with atomic(self.run_file(key)) as scratch:
            np.savez_compressed(scratch, **arrays)

    def read_measures(self, key: str) -> GroupResult | None:
        try:
            return GroupResult(**json.loads(self._find(self.measures_file(key)).read_bytes()))
        except _DAMAGE:
            return None

    def write_measures(self, key: str, result: GroupResult) -> None:
        write_text(self.measures_file(key), json.dumps(asdict(result)))

    def keep_only(self, files: Collection[Path]) -> None:
        """Delete every other run and group of measures."""
        for file in [*self.root.glob("runs/*"), *self.root.glob("measures/*")]:
            if file not in files:
                file.unlink()

    def _find(self, file: Path) -> Path:
        if file.stat().st_mtime_ns < self.since_ns:
            raise FileNotFoundError(file)
        return file


def content_checksum(design: Design) -> str:
    """A checksum of the values and classes. Renaming or reformatting a file does not move it."""
    dataset, digest = design.dataset, hashlib.sha256()
    digest.update(json.dumps([list(dataset.X), dataset.classes, dataset.X.shape]).encode())
    digest.update(dataset.y.astype(np.int64).tobytes())
    for _, column in dataset.X.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            digest.update(json.dumps(column.cat.categories.tolist()).encode())
            digest.update(column.cat.codes.to_numpy(np.int64).tobytes())
        elif isinstance(column.dtype, pd.StringDtype):
            digest.update(json.dumps(column.tolist()).encode())
        elif dataset.is_temporal:
            digest.update(json.dumps([frames.tolist() for frames in column]).encode())
        else:
            digest.update(column.to_numpy().tobytes())
    return digest.hexdigest()


def dependence_checksum(design: Design) -> str:
    """A checksum of the rows' groups and order, which the splits inside a fit respect."""
    parts = [
        part if part is None else part.tolist() for part in vars(design.dataset.dependence).values()
    ]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def splits_checksum(design: Design) -> str:
    """A checksum of which rows train and which test."""
    digest = hashlib.sha256(design.rows.astype(np.int64).tobytes())
    for split in design.splits:
        sizes = [split.repeat, len(split.train), len(split.test)]
        digest.update(np.concatenate([sizes, split.train, split.test]).astype(np.int64).tobytes())
    return digest.hexdigest()
