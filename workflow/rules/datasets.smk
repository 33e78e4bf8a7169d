rule evaluate:
    """Cross-validate the algorithms on one dataset and measure it, reusing what is stored."""
    output:
        receipt=study.receipt("evaluate"),
    log:
        study.log("evaluate"),
    priority: dataset_priority
    threads: dataset_threads
    resources:
        mem_mb=dataset_memory,
        runtime=dataset_runtime,
        attempt=attempt_number,
    shell:
        RUN_JOB + " --attempt {resources.attempt}"


rule tabulate:
    """Error rates, Norm_error, meta-features and the StatLog table."""
    input:
        inputs_of("tabulate"),
    output:
        study.tables(),
        receipt=study.receipt("tabulate"),
    log:
        study.log("tabulate"),
    resources:
        mem_mb=stage_memory,
        runtime=stage_runtime,
    shell:
        RUN_JOB
