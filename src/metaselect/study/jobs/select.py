"""This job trains the meta-learners on the study's tables, and judges them."""

from pathlib import Path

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
NO_GAIN = (
    "Running every algorithm and choosing by cross-validation is not shown to beat the single best."
)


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
    return Products(files, summary(job.results), helpers=tracer.helpers())


def summary(folder: Path) -> list[str]:
    """Return a sentence on the default meta-learner, and on the first few of the user's own."""
    selection = ResultsFolder(folder).table("selection").set_index("meta_learner")
    learners = selection.drop([SINGLE_BEST, CROSS_VALIDATION, ORACLE], errors="ignore")
    judged = learners.dropna(subset="gap_closed").index
    if judged.empty:
        reasons = selection["reason"].drop(CROSS_VALIDATION, errors="ignore").dropna()
        return [f"No meta-learner was judged: {reason}" for reason in reasons.head(1)]
    # The best of several on these same datasets would look better than it is.
    names = [DEFAULT] if DEFAULT in judged else []
    names += [name for name in judged if name not in META_LEARNERS][:OWN_SHOWN]
    rows = selection.loc[names or judged[:1]]
    is_in_doubt = (rows["regret_over_cv"].notna() & rows["gain_share_low"].isna()).any()
    sentences = [_sentence(str(name), row) for name, row in rows.iterrows()]
    return [NO_GAIN, *sentences] if is_in_doubt else sentences


def _sentence(name: str, row: pd.Series) -> str:
    if pd.isna(row["gain_share_low"]):
        return (
            f"The meta-learner {name} closes {_share(row, 'gap_closed')} of the gap between the "
            "single best algorithm and the oracle."
        )
    cost = "" if pd.isna(row["cost_share"]) else f", at {row['cost_share']:.1%} of its cost"
    return (
        f"The meta-learner {name} gets {_share(row, 'gain_share')} of what cross-validation gains "
        f"over the algorithm that is best in hindsight{cost}. It closes {row['gap_closed']:z.0%} "
        "of the gap between the held-out single best and the oracle, which includes luck."
    )


def _share(row: pd.Series, figure: str) -> str:
    low, high = row[f"{figure}_low"], row[f"{figure}_high"]
    interval = "" if pd.isna(low) else f" (95% interval {low:z.0%} to {high:z.0%})"
    return f"{row[figure]:z.0%}{interval}"
