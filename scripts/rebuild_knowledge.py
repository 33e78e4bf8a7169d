"""Rebuild the tables that `metaselect recommend` ships with, from a sheet of datasets.

    python scripts/rebuild_knowledge.py CORPUS/datasets.tsv [--cores N]

The study runs in results-corpus/, so a second call does only what is stale.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from metaselect.advice.evidence import GROUPS, SHIPPED
from metaselect.results.folder import ResultsFolder
from metaselect.tables import read_csv, write_csv

ROOT = Path(__file__).resolve().parents[1]
MAX_ROWS = 2000
KEPT_COLUMNS = {
    "errors.csv": "dataset algorithm status error loss norm_error fit_seconds predict_seconds",
    "datasets.csv": "dataset family rows attributes classes tested protocol",
}


def run_study(sheet, results, cores, seed=0, groups=GROUPS):
    config = {
        "results": str(results),
        "seed": seed,
        "datasets": [{"sheet": str(sheet.resolve())}],
        "evaluation": {"max_rows": MAX_ROWS},
        "metafeatures": list(groups),
    }
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(config, file)
        file.flush()
        command = ["snakemake", "provenance", "--cores", str(cores), "--configfile", file.name]
        subprocess.run([sys.executable, "-m", *command], cwd=ROOT, check=True)


def ship(results):
    for name in ("errors.csv", "datasets.csv", "metafeatures.csv"):
        table = read_csv(results / name)
        table = table[KEPT_COLUMNS[name].split()] if name in KEPT_COLUMNS else table
        for column in table.select_dtypes("float"):
            table[column] = table[column].map(lambda value: float(f"{value:.6g}"))
        write_csv(table, SHIPPED / name)
    record = ResultsFolder(results).provenance
    for dataset in record["config"]["datasets"]:
        dataset["path"] = Path(dataset["path"]).name
    (SHIPPED / "provenance.json").write_text(json.dumps(record, indent=1) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheet", type=Path)
    parser.add_argument("--cores", default="all")
    parser.add_argument("--results", type=Path, default=ROOT / "results-corpus")
    args = parser.parse_args()
    run_study(args.sheet, args.results.resolve(), args.cores)
    ship(args.results)
