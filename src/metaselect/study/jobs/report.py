"""This job makes the report, with its figures and tables."""

from metaselect.report.study_page import write_report
from metaselect.study.job import Job, Products


def run(job: Job) -> Products:
    """Write report.html, figures/ and tables/."""
    return Products(write_report(job.results), [f"Report: {job.outputs[0]}"])
