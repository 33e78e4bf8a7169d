rule select:
    """Train and judge the meta-learners, leaving one family out."""
    input:
        study.inputs("select"),
    output:
        study.outputs("selection.csv"),
        receipt=study.receipt("select"),
    log:
        study.log("select"),
    resources:
        mem_mb=stage_memory,
        runtime=stage_runtime,
    params:
        key=study.plan.stages["select"],
    shell:
        RUN_JOB


rule cluster:
    """Cluster the datasets by their meta-features."""
    input:
        study.inputs("cluster"),
    output:
        study.outputs("clusters.csv"),
        receipt=study.receipt("cluster"),
    log:
        study.log("cluster"),
    resources:
        mem_mb=stage_memory,
        runtime=stage_runtime,
    params:
        key=study.plan.stages["cluster"],
    shell:
        RUN_JOB
