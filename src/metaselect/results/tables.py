"""This module makes a study's tables, from its datasets' records or from imported losses."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from metaselect.base.files import write_text
from metaselect.evaluation.ranking import applicability, error_table
from metaselect.tables import write_csv
from metaselect.targets.losses import Loss

TUNING_COLUMNS = ["dataset", "algorithm", "repeat", "fold", "parameter", "value"]

Tables = dict[str, pd.DataFrame]  # By file name.


class DatasetRecord(NamedTuple):
    """A record holds all that the rules `measure` and `evaluate` found for one dataset."""

    name: str
    about: dict[str, Any]  # Its row of datasets.csv.
    runs: list[dict[str, Any]]  # A scored row per algorithm.
    measures: dict[str, dict[str, Any]]  # By group: values, reasons and notes.
    tuning: list[list[Any]]  # Its rows of tuning.csv, without the dataset.
    repeats: list[int]  # Of each fold.
    curves: list[list[Any]]  # Its rows of learning_curves.csv, without the dataset.


def study_tables(records: Iterable[DatasetRecord], rank_by: Loss, threshold: float) -> Tables:
    """Return the tables of a study that ran its own algorithms, by file name."""
    records = sorted(records, key=lambda record: record.name)
    runs, measures, tuning = [], [], []
    datasets: list[dict[str, Any]] = []
    for name, about, rows, groups, chosen, *_ in records:
        label = {"dataset": name}
        runs += [label | row for row in rows]
        datasets.append(label | about)
        measures.append(label | {k: v for g in groups.values() for k, v in g["values"].items()})
        tuning += [[name, *row] for row in chosen]
    errors = error_table(runs, rank_by, threshold)
    spreads = {(run["dataset"], run["algorithm"]): run.get(f"{rank_by.name}_se") for run in runs}
    pairs = zip(errors["dataset"], errors["algorithm"], strict=True)
    errors["loss_standard_error"] = pd.Series([spreads[pair] for pair in pairs], dtype=float)
    if rank_by.task == "regression":
        scales = errors["dataset"].map({record.name: record.about["scale"] for record in records})
        errors["relative_loss"] = errors["loss"] / _unit(rank_by, scales)
        for row in datasets:
            unit = _unit(rank_by, row["scale"])
            row["relative_cross_validation"] = row["cross_validation"] / unit
    features = pd.DataFrame(measures)
    return {
        "errors.csv": errors,
        "metafeatures.csv": features,
        "metafeature_notes.csv": _notes(records),
        "metafeature_groups.csv": _groups(records),
        "metafeature_seconds.csv": pd.DataFrame(
            {"dataset": r.name} | {name: group["seconds"] for name, group in r.measures.items()}
            for r in records
        ),
        "folds.csv": _folds(records),
        "learning_curves.csv": pd.DataFrame(
            [[record.name, *point] for record in records for point in record.curves],
            columns=["dataset", "algorithm", "rows", "loss"],
        ),
        "tuning.csv": pd.DataFrame(tuning, columns=TUNING_COLUMNS),
        "datasets.csv": pd.DataFrame(datasets),
        "meta.csv": _statlog_table(errors, features[["dataset", *groups["statlog"]["values"]]]),
    }


def imported_tables(
    losses: pd.DataFrame,
    norm_errors: pd.DataFrame,
    seconds: pd.DataFrame | None,
    features: pd.DataFrame,
    families: pd.Series,
    threshold: float,
) -> Tables:
    """Return the tables of a study whose losses were imported, by file name.

    Each argument has a row per dataset. The first three have a column per algorithm.
    """
    errors = pd.DataFrame({"loss": losses.stack(), "norm_error": norm_errors.stack()})
    if seconds is not None:
        errors["fit_seconds"] = seconds.stack()
    errors = errors.rename_axis(["dataset", "algorithm"]).reset_index()
    missing = errors["loss"].isna()
    errors.insert(2, "status", missing.map({False: "ok", True: "failed"}))
    errors["applicable"] = applicability(errors["norm_error"], threshold)
    errors["reason"] = missing.map({False: "", True: "the imported table has no result"})
    return {
        "errors.csv": errors,
        "metafeatures.csv": features.rename_axis("dataset").reset_index(),
        "datasets.csv": families.rename_axis("dataset").reset_index(name="family"),
    }


def with_datasets(tables: Tables, datasets: pd.DataFrame, rank_by: Loss) -> Tables:
    """Return imported tables with these rows of datasets.csv, which give each task and scale.

    Imported losses of numbers are relative, so `loss` gets back the units of its target.
    """
    errors = tables["errors.csv"]
    if rank_by.task == "regression":
        unit = _unit(rank_by, errors["dataset"].map(datasets.set_index("dataset")["scale"]))
        errors = errors.assign(loss=errors["loss"] * unit, relative_loss=errors["loss"])
    return tables | {"errors.csv": errors, "datasets.csv": datasets}


def write_tables(tables: Tables, folder: Path) -> list[Path]:
    """Write the tables and meta.data, and return the paths of the files."""
    files = [write_csv(table, folder / name) for name, table in tables.items()]
    if "meta.csv" in tables:
        records = tables["meta.csv"].itertuples(index=False)
        text = "".join(" ".join(map(_field, record)) + "\n" for record in records)
        files.append(write_text(folder / "meta.data", text))
    return files


def _unit(loss: Loss, scale: pd.Series | float) -> pd.Series | float:
    """Return what divides a loss of numbers to make it relative. A user's may have any unit."""
    return scale if loss.has_units and not loss.function else 1


def _folds(records: list[DatasetRecord]) -> pd.DataFrame:
    """Return each run's loss on each fold. Folds are numbered through all the repeats."""
    rows = [
        (record.name, run["algorithm"], record.repeats[fold], fold, loss)
        for record in records
        for run in record.runs
        for fold, loss in enumerate(run.get("by_fold", ()))
    ]
    return pd.DataFrame(rows, columns=["dataset", "algorithm", "repeat", "fold", "loss"])


def _groups(records: list[DatasetRecord]) -> pd.DataFrame:
    groups = {
        m: name for r in records for name, group in r.measures.items() for m in group["values"]
    }
    return pd.DataFrame(groups.items(), columns=["measure", "group"])


def _notes(records: list[DatasetRecord]) -> pd.DataFrame:
    """Return why each empty measure is undefined, and the notes of each group."""
    columns: dict[str, dict[str, Any]] = {}
    for record in records:
        for group, result in record.measures.items():
            columns.setdefault(group, {}).update(result["values"])
    notes = []
    for record in records:
        for group, result in record.measures.items():
            reasons = result["reasons"]
            if not result["values"] and group in reasons:  # It failed as a whole.
                reasons = dict.fromkeys(columns[group], reasons[group]) or reasons
            remarks = [*reasons.items(), *(("", note) for note in result["notes"])]
            notes += [(record.name, group, measure, note) for measure, note in remarks]
    return pd.DataFrame(notes, columns=["dataset", "group", "measure", "note"])


def _statlog_table(errors: pd.DataFrame, measures: pd.DataFrame) -> pd.DataFrame:
    names = {"dataset": "DS_Name", "algorithm": "Alg_Name", "norm_error": "Norm_error"}
    table = errors[list(names)].merge(measures, on="dataset", how="left")
    return table[[*measures.columns[1:], *names]].rename(columns=names)


def _field(value: Any) -> str:
    """Format a value for `sort -n` and `awk`, with no space inside and no exponent."""
    if isinstance(value, str):
        return re.sub(r"\s", "_", value)
    return "?" if pd.isna(value) else f"{value:.6f}".rstrip("0").rstrip(".")
