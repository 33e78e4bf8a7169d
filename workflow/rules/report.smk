rule report:
    """The HTML report, its figures and tables, and the provenance."""
    input:
        study.inputs("report"),
    output:
        study.outputs("report.html", "provenance.json"),
        receipt=study.receipt("report"),
    log:
        study.log("report"),
    resources:
        mem_mb=stage_memory,
        runtime=stage_runtime,
    params:
        key=study.plan.stages["report"],
    shell:
        RUN_JOB
