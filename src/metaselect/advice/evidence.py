"""The study that advice rests on: the one shipped in knowledge/, or the user's own."""

import json
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from metaselect.algorithms.algorithm import Algorithm
from metaselect.algorithms.spec import AlgorithmSpec
from metaselect.errors import InputError
from metaselect.metalearning.table import MetaTable, read_results
from metaselect.preprocessing.encoder import Imputation
from metaselect.results.folder import FORMAT
from metaselect.tables import read_csv

SHIPPED = Path(__file__).with_name("knowledge")
GROUPS = ("statlog", "general", "landmarking")  # The others cost more time than they repay.


@dataclass(frozen=True, eq=False)
class Evidence:
    table: MetaTable
    shapes: pd.DataFrame  # Per dataset: rows, attributes, classes and protocol.
    algorithms: dict[str, Algorithm]
    groups: list[str]
    threshold: float
    max_rows: int | None
    imputation: Imputation


def read_evidence(folder: str | Path | None = None) -> Evidence:
    folder = SHIPPED if folder is None else Path(folder)
    try:
        record = json.loads((folder / "provenance.json").read_bytes())
        version, config = record["format"], record["config"]
    except (OSError, ValueError, KeyError):
        raise InputError(
            f"{folder} has no readable provenance.json. Give a finished study's results folder."
        ) from None
    if version > FORMAT:
        raise InputError(f"{folder} was written by a newer metaselect. Upgrade to read it.")
    if config.get("imported_table"):
        raise InputError(f"{folder} holds an imported table, whose algorithms cannot be run here.")
    table = read_results(folder).with_results()
    shapes = read_csv(folder / "datasets.csv").set_index("dataset")
    return Evidence(
        table=table,
        shapes=shapes.loc[table.losses.index],
        algorithms={a["name"]: AlgorithmSpec(**a).resolve() for a in config["algorithms"]},
        groups=[group for group in GROUPS if group in config["metafeatures"]],
        threshold=config["applicability_threshold"],
        max_rows=config["evaluation"]["max_rows"],
        imputation=config["evaluation"]["imputation"],
    )
