rule provenance:
    """Record the config, checksums and versions behind the tables."""
    input:
        rules.tabulate.output,
        when_outdated("provenance"),
    output:
        RESULTS / "provenance.json",
    log:
        RESULTS / "logs/provenance.log",
    localrule: True
    run:
        run_job("provenance", wildcards, input, output, log)


rule report:
    """The HTML report, its figures and its tables."""
    input:
        rules.tabulate.output,
        rules.select.output,
        rules.cluster.output,
        rules.portfolio.output,
        rules.provenance.output,
        when_outdated("report"),
    output:
        report(RESULTS / "report.html", category="Study"),
    log:
        RESULTS / "logs/report.log",
    resources:
        mem_mb=study_memory,
        runtime=study_runtime,
    run:
        run_job("report", wildcards, input, output, log)
