rule report:
    """The HTML report, its figures and tables, and the provenance."""
    input:
        inputs_of("report"),
    output:
        study.outputs("report.html", "provenance.json"),
        receipt=study.receipt("report"),
    log:
        study.log("report"),
    resources:
        mem_mb=stage_memory,
        runtime=stage_runtime,
    shell:
        RUN_JOB
