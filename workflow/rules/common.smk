import shlex
import sys

from metaselect.study.study import Study

study = Study(config)

# The receipt names the job. A fixed hash seed keeps the order of sets out of the results.
RUN_JOB = (
    f"PYTHONHASHSEED=0 {shlex.quote(sys.executable)} -m metaselect.study.launch "
    "{output.receipt:q} --threads {threads} --owner $PPID"
)


def dataset_threads(wildcards):
    if workflow.non_local_exec or workflow.remote_exec:
        return study.demands[wildcards.job].cluster_threads
    return study.local_threads(wildcards.job, workflow.resource_settings.cores or 1)


def dataset_priority(wildcards):
    """Long jobs go first, so that none is left running alone at the end."""
    return round(study.demands[wildcards.job].seconds)


def dataset_memory(wildcards, threads, attempt):
    return study.demands[wildcards.job].megabytes(threads, attempt)


def dataset_runtime(wildcards, threads, attempt):
    return study.demands[wildcards.job].minutes(threads, attempt)


def attempt_number(wildcards, attempt):
    return attempt


def stage_memory(wildcards, attempt):
    return 2000 * 2 ** (attempt - 1)


def stage_runtime(wildcards, attempt):
    return (20 + len(study.plan.datasets) // 10) * 3 ** (attempt - 1)


def inputs_of(name):
    def inputs(wildcards):
        # Asked for one file and not the receipt, Snakemake would be content with a stale one.
        if (name, study.plan.stages[name]) in study.unfinished:
            workflow.dag.forcerules.add(workflow.get_rule(name))
        return study.inputs(name)

    return inputs
