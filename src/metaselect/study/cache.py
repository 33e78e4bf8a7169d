"""Stored runs and measures. A file that cannot be read counts as absent, and is made again."""

import hashlib
import json
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

from metaselect.base.files import atomic, write_text
from metaselect.evaluation.fitting import Predictions
from metaselect.evaluation.run import Run
from metaselect.evaluation.splits import Design
from metaselect.metafeatures.extract import GroupResult
from metaselect.results.store import FORMAT

_DAMAGE = (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile, zlib.error)


def content_key(design: Design) -> str:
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


def splits_key(design: Design) -> str:
    digest = hashlib.sha256(design.rows.astype(np.int64).tobytes())
    for split in design.splits:
        sizes = [split.repeat, len(split.train), len(split.test)]
        digest.update(np.concatenate([sizes, split.train, split.test]).astype(np.int64).tobytes())
    return digest.hexdigest()


def write_run(path: Path, run: Run, design: Design) -> None:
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
    with atomic(path) as scratch:
        np.savez_compressed(scratch, **arrays)


def read_run(path: Path) -> Run | None:
    try:
        with path.open("rb") as file, np.load(file) as stored:
            predictions = None
            if "predicted" in stored:
                kind = str(stored["score_kind"])
                predictions = Predictions(stored["predicted"], stored["scores"], kind)
            return Run(predictions=predictions, **json.loads(str(stored["about"])))
    except _DAMAGE:
        return None


def write_measures(path: Path, result: GroupResult) -> None:
    write_text(path, json.dumps(asdict(result)))


def read_measures(path: Path) -> GroupResult | None:
    try:
        return GroupResult(**json.loads(path.read_bytes()))
    except _DAMAGE:
        return None
