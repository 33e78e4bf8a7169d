"""The datasets' clusters."""

from metaselect.metalearning.clusters.analysis import write_clusters
from metaselect.metalearning.table import read_results
from metaselect.study.jobs.job import Job


def run(job: Job) -> None:
    config, table = job.plan.config, read_results(job.results)
    job.publish(lambda: write_clusters(table, config.clusters, config.seed, job.results), list)
