"""The datasets' clusters."""

from metaselect.metalearning.clusters.analysis import write_clusters
from metaselect.metalearning.table import read_results
from metaselect.study.job import Job, Products


def run(job: Job) -> Products:
    config, table = job.plan.config, read_results(job.results)
    return Products(write_clusters(table, config.clusters, config.seed, job.results))
