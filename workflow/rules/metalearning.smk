rule select:
    """Train and judge the meta-learners, leaving one family out."""
    input:
        inputs_of("select"),
    output:
        study.outputs("selection.csv"),
        receipt=study.receipt("select"),
    log:
        study.log("select"),
    resources:
        mem_mb=stage_memory,
        runtime=stage_runtime,
    shell:
        RUN_JOB


rule cluster:
    """Cluster the datasets by their meta-features."""
    input:
        inputs_of("cluster"),
    output:
        study.outputs("clusters.csv"),
        receipt=study.receipt("cluster"),
    log:
        study.log("cluster"),
    resources:
        mem_mb=stage_memory,
        runtime=stage_runtime,
    shell:
        RUN_JOB
