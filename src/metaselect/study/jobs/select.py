"""This job trains the meta-learners on the study's tables, and judges them."""

import math

from metaselect.metalearning.catalogue import DEFAULT
from metaselect.metalearning.imported import read_imported
from metaselect.metalearning.selection.outputs import write_selection
from metaselect.metalearning.settings import CROSS_VALIDATION, ORACLE, SINGLE_BEST
from metaselect.metalearning.table import read_results
from metaselect.results.folder import ResultsFolder
from metaselect.study.code import users_paths
from metaselect.study.job import Job, Products
from metaselect.study.tracing import Tracer


def run(job: Job) -> Products:
    """Write the selection tables and the ASlib scenario."""
    config = job.plan.config
    # An imported scenario may bring folds and times, which the study's tables do not hold.
    source = config.imported_table
    table = (
        read_imported(source, config.openml, config.rank_by)
        if source
        else read_results(job.results)
    )
    learners = sorted(config.meta_learners, key=lambda spec: spec.name)
    settings = config.meta_evaluation, config.applicability_threshold, config.seed
    tracer = Tracer(users_paths(spec.estimator for spec in learners))
    files = write_selection(table, learners, *settings, job.results)
    return Products(files, _summary(job), helpers=tracer.helpers())


def _summary(job: Job) -> list[str]:
    selection = ResultsFolder(job.results).table("selection").set_index("meta_learner")
    closed = (
        selection["gap_closed"]
        .drop([SINGLE_BEST, CROSS_VALIDATION, ORACLE], errors="ignore")
        .dropna()
    )
    if closed.empty:
        return [f"No meta-learner was judged: {r}" for r in selection["reason"].dropna().head(1)]
    # The best of several on these same datasets would look better than it is.
    name = DEFAULT if DEFAULT in closed else closed.index[0]
    low, high = selection.loc[name, ["gap_closed_low", "gap_closed_high"]]
    interval = "" if math.isnan(low) else f" (95% interval {low:.0%} to {high:.0%})"
    return [
        f"The meta-learner {name} closes {closed[name]:.0%}{interval} of the gap between the "
        "single best algorithm and the oracle."
    ]
