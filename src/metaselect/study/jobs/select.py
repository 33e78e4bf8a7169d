"""This job trains the meta-learners on the study's tables, and judges them."""

import pandas as pd

from metaselect.metalearning.catalogue import DEFAULT, META_LEARNERS
from metaselect.metalearning.imported import read_imported
from metaselect.metalearning.selection.outputs import write_selection
from metaselect.metalearning.settings import CROSS_VALIDATION, ORACLE, SINGLE_BEST
from metaselect.metalearning.table import read_results
from metaselect.results.folder import ResultsFolder
from metaselect.study.code import users_paths
from metaselect.study.job import Job, Products
from metaselect.study.tracing import Tracer

OWN_SHOWN = 4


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
    """Return a sentence on the default meta-learner, and on the first few of the user's own."""
    selection = ResultsFolder(job.results).table("selection").set_index("meta_learner")
    learners = selection.drop([SINGLE_BEST, CROSS_VALIDATION, ORACLE], errors="ignore")
    judged = learners.dropna(subset="gap_closed").index
    if judged.empty:
        reasons = selection["reason"].drop(CROSS_VALIDATION, errors="ignore").dropna()
        return [f"No meta-learner was judged: {reason}" for reason in reasons.head(1)]
    # The best of several on these same datasets would look better than it is.
    names = [DEFAULT] if DEFAULT in judged else []
    names += [name for name in judged if name not in META_LEARNERS][:OWN_SHOWN]
    return [_sentence(name, selection.loc[name]) for name in names or judged[:1]]


def _sentence(name: str, row: pd.Series) -> str:
    closes = (
        f"closes {_share(row, 'gap_closed')} of the gap between the single best algorithm and the "
        "oracle"
    )
    if pd.isna(row["regret_over_cv"]):
        return f"The meta-learner {name} {closes}."
    if pd.isna(row["gain_share_low"]):
        return (
            "Running every algorithm and choosing by cross-validation is not shown to beat the "
            f"single best. The meta-learner {name} {closes}."
        )
    cost = "" if pd.isna(row["cost_share"]) else f", at {row['cost_share']:.1%} of its cost"
    return (
        f"The meta-learner {name} gets {_share(row, 'gain_share')} of what cross-validation gains "
        f"over the single best algorithm{cost}. It closes {row['gap_closed']:z.0%} of the gap to "
        "the oracle, which includes luck."
    )


def _share(row: pd.Series, figure: str) -> str:
    low, high = row[f"{figure}_low"], row[f"{figure}_high"]
    interval = "" if pd.isna(low) else f" (95% interval {low:z.0%} to {high:z.0%})"
    return f"{row[figure]:z.0%}{interval}"
