rule provenance:
    """Record the config, checksums and versions behind the tables."""
    input:
        rules.tabulate.output,
        when_outdated("provenance"),
    output:
        results("provenance.json", "requirements.txt"),
    log:
        result("logs/provenance.log"),
    localrule: True
    run:
        run_job("provenance", rule, wildcards, input, output, log)


rule report:
    """Write the HTML report, its figures and its tables."""
    input:
        rules.tabulate.output,
        rules.select.output,
        rules.cluster.output,
        rules.portfolio.output,
        rules.provenance.output,
        when_outdated("report"),
    output:
        report(result("report.html"), category="Study"),
        results("focus.csv", "focus_measures.csv") if study.plan.config.focus else [],
        results("selection_focus.csv") if study.plan.config.focus else [],
        # Which figures and tables there are depends on the results. Without `update`, Snakemake
        # would first empty both folders, and so delete any file that the user has put there.
        update(directory(result("figures"))),
        update(directory(result("tables"))),
    log:
        result("logs/report.log"),
    resources:
        mem_mb=study_memory,
        runtime=study_runtime,
    run:
        run_job("report", rule, wildcards, input, output, log)
