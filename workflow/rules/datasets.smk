rule fetch:
    """Download a dataset if need be, and read it. Later rules need no network."""
    name:
        "fetch_dataset" if ONLY_FETCHING else "fetch"
    input:
        sources,
        when_outdated("fetch"),
    output:
        result("datasets/{dataset}/dataset.json"),
    log:
        result("logs/fetch/{dataset}.log"),
    priority: FIRST
    localrule: True
    run:
        run_job("fetch", rule, wildcards, input, output, log)


if ONLY_FETCHING:

    rule fetch:
        input:
            of_each_dataset("dataset.json"),


rule measure:
    """Extract a dataset's meta-features, reusing the groups that are stored."""
    input:
        result("datasets/{dataset}/dataset.json"),
        sources,
        when_outdated("measure"),
    output:
        result("datasets/{dataset}/measures.json"),
    log:
        result("logs/measure/{dataset}.log"),
    resources:
        mem_mb=dataset_memory,
        runtime=dataset_runtime,
    run:
        run_job("measure", rule, wildcards, input, output, log)


rule evaluate:
    """Cross-validate the algorithms on a dataset, reusing the runs that are stored."""
    input:
        result("datasets/{dataset}/dataset.json"),
        sources,
        when_outdated("evaluate"),
    output:
        result("datasets/{dataset}/runs.json"),
    log:
        result("logs/evaluate/{dataset}.log"),
    priority: longest_first
    threads: evaluate_threads
    resources:
        mem_mb=dataset_memory,
        runtime=dataset_runtime,
        attempt=attempt_number,
    run:
        run_job("evaluate", rule, wildcards, input, output, log, threads, resources.attempt)


rule tabulate:
    """Write the tables of losses and meta-features, and the StatLog table."""
    input:
        of_each_dataset("measures.json"),
        of_each_dataset("runs.json"),
        sources,
        when_outdated("tabulate"),
    output:
        [] if IS_IMPORTED else results("meta.csv", "meta.data"),
        [] if IS_IMPORTED else results("metafeature_notes.csv", "tuning.csv", "folds.csv"),
        [] if IS_IMPORTED else results("metafeature_groups.csv", "metafeature_seconds.csv"),
        [] if IS_IMPORTED else result("learning_curves.csv"),
        errors=result("errors.csv"),
        metafeatures=result("metafeatures.csv"),
        datasets=result("datasets.csv"),
    log:
        result("logs/tabulate.log"),
    resources:
        mem_mb=study_memory,
        runtime=study_runtime,
    run:
        run_job("tabulate", rule, wildcards, input, output, log)
