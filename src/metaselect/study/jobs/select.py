"""The meta-learners, trained and judged on the study's tables."""

from functools import partial

from metaselect.metalearning.imported import read_imported
from metaselect.metalearning.settings import ORACLE, SINGLE_BEST
from metaselect.metalearning.stage import write_selection
from metaselect.metalearning.table import read_results
from metaselect.study.jobs.job import Job
from metaselect.tables import read_csv


def run(job: Job) -> None:
    config = job.plan.config
    # An imported scenario may bring folds and times, which the study's tables do not hold.
    source = config.imported_table
    table = read_imported(source, config.openml) if source else read_results(job.results)
    learners = sorted(config.meta_learners, key=lambda spec: spec.name)
    settings = config.meta_evaluation, config.applicability_threshold, config.seed
    job.publish(
        partial(write_selection, table, learners, *settings, job.results), lambda: _summary(job)
    )


def _summary(job: Job) -> list[str]:
    selection = read_csv(job.results / "selection.csv").set_index("meta_learner")
    closed = selection["gap_closed"].drop([SINGLE_BEST, ORACLE], errors="ignore").dropna()
    if closed.empty:
        return [f"No meta-learner was judged: {r}" for r in selection["reason"].dropna().head(1)]
    return [
        f"Best meta-learner: {closed.idxmax()}, which closes {closed.max():.0%} of the gap "
        "between the single best algorithm and the oracle."
    ]
