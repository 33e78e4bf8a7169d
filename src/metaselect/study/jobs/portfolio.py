"""The order in which the study's algorithms add most to a blend, from the stored predictions."""

from metaselect.portfolio.simulation import write_portfolio
from metaselect.results.folder import ResultsFolder
from metaselect.study.job import Job, Products


def run(job: Job) -> Products:
    folder = ResultsFolder(job.results)
    files = write_portfolio(folder)
    first = ", ".join(folder.table("portfolio")["algorithm"].head(4))
    return Products(files, [f"The portfolio starts with {first}."] if first else [])
