"""This section lists what failed and why, the datasets, and what made the results."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import yaml

from metaselect.report.exhibits import Exhibits
from metaselect.report.formatting import Columns, FormattedTable, tabulate
from metaselect.report.results import Results
from metaselect.report.split_marks import SplitMarks
from metaselect.targets.losses import quantity


@dataclass(frozen=True)
class RecordsSection:
    """These are the facts that records.html puts in words."""

    statuses: dict[str, int]  # Of the runs without a result.
    failures: list[dict[str, Any]]
    run_notes: list[dict[str, Any]]
    measure_notes: list[dict[str, Any]]
    dataset_notes: dict[str, str]
    shared_families: bool
    config: str
    checksums: str


def build(results: Results, exhibits: Exhibits) -> RecordsSection:
    """Write the section's tables, and return its facts."""
    exhibits.add(_dataset_table(results.datasets, results.marks, results.is_regression))
    failed = _without_result(results)
    exhibits.save("tables/failures.csv", failed[["algorithm", "status", "reason", "dataset"]])
    notes = results.folder.table("metafeature_notes", "dataset", "measure", "note")
    remarks = results.datasets.set_index("dataset").reindex(columns=["notes"])["notes"]
    return RecordsSection(
        statuses=failed["status"].value_counts().to_dict(),
        failures=_gather(failed, ["status", "reason", "algorithm"], ["dataset"]),
        run_notes=_gather(results.runs.dropna(subset="note"), ["algorithm", "note"], ["dataset"]),
        measure_notes=_gather(notes, ["note"], ["measure", "dataset"]),
        dataset_notes=remarks.dropna().to_dict(),
        shared_families=bool(results.datasets["family"].dropna().duplicated().any()),
        config=_as_yaml(results.config),
        checksums=_as_yaml(results.provenance.get("datasets")),
    )


def _without_result(results: Results) -> pd.DataFrame:
    """Return the runs that did not finish, and those whose loss is undefined."""
    runs = results.runs.astype({"reason": object})
    is_unranked = (runs["status"] == "ok") & runs["loss"].isna()
    runs.loc[is_unranked, ["status", "reason"]] = "unranked", f"it has no {results.loss_name}"
    return runs[runs["status"] != "ok"]


def _gather(rows: pd.DataFrame, keys: list[str], names: list[str]) -> list[dict[str, Any]]:
    """Return a record for each combination of the keys, with the names that share it."""
    return [
        dict(zip(keys, key, strict=True)) | {n: list(group[n].dropna().unique()) for n in names}
        for key, group in rows.groupby(keys, dropna=False)
    ]


def _as_yaml(record: Any) -> str:
    return yaml.safe_dump(record, allow_unicode=True, sort_keys=False) if record else ""


def _dataset_table(
    datasets: pd.DataFrame, marks: SplitMarks, is_regression: bool
) -> FormattedTable:
    columns: Columns = {
        "dataset": ("Dataset", ""),
        "family": ("Family", ""),
        "rows": ("Rows", ",.0f"),
        "attributes": ("Attributes", ",.0f"),
        "frames": ("Frames", ",.0f"),
        "classes": ("Classes", ",.0f"),
        "scale": ("Target's SD", quantity),
        "tested": ("Tested", ",.0f"),
        "protocol": ("Protocol", ""),
        "costs": ("Costs", ""),
    }
    del columns["classes" if is_regression else "scale"]
    frames = datasets.reindex(columns=["frames"])["frames"]
    shown = datasets.assign(
        dataset=datasets["dataset"].map(marks.label),
        family=datasets["family"].where(datasets["family"] != datasets["dataset"]),
        frames=frames.where(frames > 0),
        costs=datasets["costs"].map({True: "yes"}),
    )
    table = tabulate("datasets", "The datasets.", shown, columns)
    return replace(table, values=datasets, footnotes=marks.footnotes)
