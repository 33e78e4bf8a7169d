"""The store keeps runs and measures, each under a checksum of all that determines it."""

import fcntl
import hashlib
import json
import shutil
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import BinaryIO, TypeVar

import numpy as np
import pandas as pd

from metaselect.base.files import atomic, write_text
from metaselect.evaluation.run import Run
from metaselect.evaluation.splits import Design
from metaselect.metafeatures.extract import GroupResult
from metaselect.numerics.sampling import relative_weights
from metaselect.results.folder import FORMAT
from metaselect.targets.target import Predictions

Content = TypeVar("Content")

_DAMAGE = (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class Store:
    """A store keeps one study's files. One that cannot be read counts as absent, and is remade.

    With a shared store, each file is linked into both, so neither needs the other to stay.
    """

    root: Path
    shared: Path | None = None
    since_ns: int = 0  # A file that was written before this time counts as absent too.

    def run_file(self, key: str) -> Path:
        """Return the path of the run with this key."""
        return self.root / "runs" / f"{key}.npz"

    def measures_file(self, key: str) -> Path:
        """Return the path of the measures with this key."""
        return self.root / "measures" / f"{key}.json"

    def read_run(self, key: str) -> Run | None:
        """Return the run with this key, or None if it is absent or damaged."""
        return self._read(self.run_file(key), _parse_run)

    def write_run(self, key: str, run: Run, design: Design) -> None:
        """Store a run, with the rows, folds and true values that its predictions refer to."""
        about = {name: value for name, value in vars(run).items() if name != "predictions"}
        arrays: dict = {"format": FORMAT, "about": json.dumps(about)}
        if run.predictions is not None:
            sizes = [len(split.test) for split in design.splits]
            arrays |= run.predictions._asdict() | {
                "classes": design.dataset.target.classes,
                "row": design.rows[design.tested_rows],
                "truth": design.dataset.y[design.tested_rows],
                "fold": np.repeat(np.arange(len(sizes)), sizes),
                "repeat": np.repeat([split.repeat for split in design.splits], sizes),
            }
            if design.dataset.weights is not None:
                arrays["weights"] = design.dataset.weights[design.tested_rows]
        with atomic(self.run_file(key)) as scratch:
            np.savez_compressed(scratch, **arrays)
        self._share(self.run_file(key))

    def read_measures(self, key: str) -> GroupResult | None:
        """Return the measures with this key, or None if they are absent or damaged."""
        return self._read(self.measures_file(key), lambda file: GroupResult(**json.load(file)))

    def write_measures(self, key: str, result: GroupResult) -> None:
        """Store the measures of one group."""
        self._share(write_text(self.measures_file(key), json.dumps(asdict(result))))

    def read_helpers(self, key: str) -> list[str]:
        """Return the paths of the user's modules that the work behind this key last loaded."""
        return self._read(self._helpers_file(key), json.load) or []

    def write_helpers(self, key: str, paths: Collection[str]) -> None:
        """Record the paths of the user's modules that the work behind this key loaded."""
        if paths or self._helpers_file(key).exists():
            self._share(write_text(self._helpers_file(key), json.dumps(list(paths))))

    @contextmanager
    def claim(self, keys: Iterable[str], wait: bool) -> Iterator[set[str]]:
        """Lock and yield the keys that no other job holds. With `wait`, wait for them all."""
        if self.shared is None:
            yield set(keys)
            return
        self.shared.mkdir(parents=True, exist_ok=True)
        # A key locks one byte of an empty file. The locks end with the process, even if killed.
        with (self.shared / "claims").open("ab") as file:
            claimed = set()
            for key in sorted(keys):  # In one order, so that no two jobs wait for each other.
                with suppress(BlockingIOError, PermissionError):
                    mode = fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB)
                    fcntl.lockf(file, mode, 1, int(key[:15], 16))
                    claimed.add(key)
            yield claimed

    def keep_only(self, files: Collection[Path]) -> None:
        """Delete the study's other runs and measures. A shared store keeps them."""
        for file in [*self.root.glob("runs/*"), *self.root.glob("measures/*")]:
            if file not in files:
                file.unlink()

    def _helpers_file(self, key: str) -> Path:
        return self.root / "helpers" / f"{key}.json"

    def _shared_file(self, file: Path) -> Path | None:
        return self.shared and self.shared / file.relative_to(self.root)

    def _read(self, file: Path, parse: Callable[[BinaryIO], Content]) -> Content | None:
        found, shared = self._parse(file, parse), self._shared_file(file)
        if shared and found is None and (found := self._parse(shared, parse)) is not None:
            _link(shared, file)
        elif shared and found is not None and not shared.exists():
            _link(file, shared)
        return found

    def _parse(self, path: Path, parse: Callable[[BinaryIO], Content]) -> Content | None:
        with suppress(*_DAMAGE), path.open("rb") as file:
            if path.stat().st_mtime_ns >= self.since_ns:
                return parse(file)
        return None

    def _share(self, file: Path) -> None:
        if shared := self._shared_file(file):
            _link(file, shared)


def _link(source: Path, target: Path) -> None:
    with atomic(target) as scratch:
        try:
            scratch.hardlink_to(source)
        except OSError:  # Another file system, or another user's file.
            shutil.copy2(source, scratch)


def _parse_run(file: BinaryIO) -> Run:
    with np.load(file) as stored:
        predictions = None
        if "predicted" in stored:
            kind = str(stored["score_kind"])
            predictions = Predictions(stored["predicted"], stored["scores"], kind)
        return Run(predictions=predictions, **json.loads(str(stored["about"])))


def content_checksum(design: Design) -> str:
    """Return a checksum of the values, classes and weights, whatever the file's format."""
    dataset, digest = design.dataset, hashlib.sha256()
    digest.update(json.dumps([list(dataset.X), dataset.target.classes, dataset.X.shape]).encode())
    digest.update(dataset.y.astype(np.int64 if dataset.classes else np.float64).tobytes())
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
    if (weights := relative_weights(dataset.weights)) is not None:
        digest.update(weights.tobytes())
    return digest.hexdigest()


def dependence_checksum(design: Design) -> str:
    """Return a checksum of the rows' groups and order, which the splits inside a fit respect."""
    parts = [
        part if part is None else part.tolist() for part in vars(design.dataset.dependence).values()
    ]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def splits_checksum(design: Design) -> str:
    """Return a checksum of which rows train and which test."""
    digest = hashlib.sha256(design.rows.astype(np.int64).tobytes())
    for split in design.splits:
        sizes = [split.repeat, len(split.train), len(split.test)]
        digest.update(np.concatenate([sizes, split.train, split.test]).astype(np.int64).tobytes())
    return digest.hexdigest()
