rule fetch:
    """Download a dataset if need be, and read it. Later rules need no network."""
    name:
        "fetch_dataset" if ONLY_FETCHING else "fetch"
    input:
        sources,
        when_outdated("fetch"),
    output:
        RESULTS / "datasets/{dataset}/dataset.json",
    log:
        RESULTS / "logs/fetch/{dataset}.log",
    priority: FIRST
    localrule: True
    run:
        run_job("fetch", wildcards, input, output, log)


if ONLY_FETCHING:

    rule fetch:
        input:
            expand(RESULTS / "datasets/{dataset}/dataset.json", dataset=DATASETS),


rule measure:
    """Extract a dataset's meta-features, reusing the groups that are stored."""
    input:
        RESULTS / "datasets/{dataset}/dataset.json",
        sources,
        when_outdated("measure"),
    output:
        RESULTS / "datasets/{dataset}/measures.json",
    log:
        RESULTS / "logs/measure/{dataset}.log",
    resources:
        mem_mb=dataset_memory,
        runtime=dataset_runtime,
    run:
        run_job("measure", wildcards, input, output, log)


rule evaluate:
    """Cross-validate the algorithms on a dataset, reusing the runs that are stored."""
    input:
        RESULTS / "datasets/{dataset}/dataset.json",
        sources,
        when_outdated("evaluate"),
    output:
        RESULTS / "datasets/{dataset}/runs.json",
    log:
        RESULTS / "logs/evaluate/{dataset}.log",
    priority: longest_first
    threads: evaluate_threads
    resources:
        mem_mb=dataset_memory,
        runtime=dataset_runtime,
        attempt=attempt_number,
    run:
        run_job("evaluate", wildcards, input, output, log, threads, resources.attempt)


rule tabulate:
    """Error rates, Norm_error, meta-features and the StatLog table."""
    input:
        expand(rules.measure.output, dataset=DATASETS),
        expand(rules.evaluate.output, dataset=DATASETS),
        sources,
        when_outdated("tabulate"),
    output:
        []
        if IS_IMPORTED
        else expand(RESULTS / "{name}", name=["meta.csv", "meta.data", "tuning.csv"]),
        errors=RESULTS / "errors.csv",
        metafeatures=RESULTS / "metafeatures.csv",
        datasets=RESULTS / "datasets.csv",
    log:
        RESULTS / "logs/tabulate.log",
    resources:
        mem_mb=study_memory,
        runtime=study_runtime,
    run:
        run_job("tabulate", wildcards, input, output, log)
