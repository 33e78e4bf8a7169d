FIRST = 10**9  # The priority of `fetch`, so that the longest evaluations are soon ready.


def longest_first(wildcards):
    """Return a job's priority, so that no long job is left running alone at the end."""
    return round(study.demand(wildcards.dataset).seconds)


def evaluate_threads(wildcards):
    if workflow.non_local_exec or workflow.remote_exec:
        return study.demand(wildcards.dataset).cluster_threads
    return study.local_threads(wildcards.dataset, workflow.resource_settings.cores or 1)


def dataset_memory(wildcards, threads, attempt):
    return study.demand(wildcards.dataset).megabytes(threads, attempt)


def dataset_runtime(wildcards, threads, attempt):
    return study.demand(wildcards.dataset).minutes(threads, attempt)


def attempt_number(wildcards, attempt):
    return attempt


def study_memory(wildcards, attempt):
    return 2000 * 2 ** (attempt - 1)


def study_runtime(wildcards, attempt):
    return (20 + len(DATASETS) // 10) * 3 ** (attempt - 1)
