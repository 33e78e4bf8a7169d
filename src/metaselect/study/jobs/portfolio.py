"""This job orders the algorithms by what each adds to a blend, from the stored predictions."""

from pathlib import Path

import numpy as np
import pandas as pd

from metaselect.base.files import atomic
from metaselect.portfolio.simulation import write_portfolio
from metaselect.portfolio.summaries import DISTANCES_FILE, LOSSES_FILE
from metaselect.results.folder import ResultsFolder
from metaselect.study.job import Job, Products
from metaselect.tables import write_csv


def run(job: Job) -> Products:
    """Write the portfolio, its evaluation, and the summaries that it was learnt from."""
    folder = ResultsFolder(job.results)
    files = write_portfolio(folder)
    if job.results / LOSSES_FILE not in files:
        files += _write_empty_summaries(job.results)
    first = ", ".join(folder.table("portfolio")["algorithm"].head(4))
    return Products(files, [f"The portfolio starts with {first}."] if first else [])


def _write_empty_summaries(folder: Path) -> list[Path]:
    """Write the files that the rule declares, for a study that has no predictions."""
    with atomic(folder / DISTANCES_FILE) as scratch:
        np.savez_compressed(scratch, roots=np.empty(0))
    header = pd.DataFrame(columns=["dataset", "algorithm"])
    return [write_csv(header, folder / LOSSES_FILE), folder / DISTANCES_FILE]
