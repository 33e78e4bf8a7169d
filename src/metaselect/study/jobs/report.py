"""The report, and the record of what made it."""

import json
from pathlib import Path

from metaselect.base.files import write_text
from metaselect.report.study_page import write_report
from metaselect.study.jobs.job import Job


def run(job: Job) -> None:
    def write() -> list[Path]:
        record = json.dumps(job.plan.provenance, indent=1) + "\n"
        return [write_text(job.results / "provenance.json", record), *write_report(job.results)]

    job.publish(write, list)
