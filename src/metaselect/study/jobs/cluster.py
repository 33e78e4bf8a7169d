"""This job clusters the datasets by their meta-features."""

import pandas as pd

from metaselect.metalearning.clusters import analysis
from metaselect.metalearning.table import read_results
from metaselect.study.job import Job, Products
from metaselect.tables import write_csv

# The rule declares these tables, so a study that is too small to cluster leaves their headers.
HEADERS = {
    analysis.INDICES: ["k", "davies_bouldin", "chosen"],
    analysis.CENTROIDS: ["cluster", "measure", "centroid", "median"],
    analysis.ALGORITHMS: [
        *("cluster", "algorithm", "runs", "mean_rank", "mean_norm_error", "wins"),
        *("expected_wins", "p_value", "p_adjusted"),
    ],
}


def run(job: Job) -> Products:
    """Write the clusters, and the tables that describe them."""
    config, table = job.plan.config, read_results(job.results)
    files = analysis.write_clusters(table, config.clusters, config.seed, job.results)
    for name, columns in HEADERS.items():
        if job.results / name not in files:
            files.append(write_csv(pd.DataFrame(columns=columns), job.results / name))
    return Products(files)
