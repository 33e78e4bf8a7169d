rule select:
    """Train and judge the meta-learners, leaving one family out."""
    input:
        rules.tabulate.output,
        sources,
        when_outdated("select"),
    output:
        RESULTS / "selection.csv",
    log:
        RESULTS / "logs/select.log",
    resources:
        mem_mb=study_memory,
        runtime=study_runtime,
    run:
        run_job("select", wildcards, input, output, log)


rule cluster:
    """Cluster the datasets by their meta-features."""
    input:
        rules.tabulate.output,
        when_outdated("cluster"),
    output:
        RESULTS / "clusters.csv",
    log:
        RESULTS / "logs/cluster.log",
    resources:
        mem_mb=study_memory,
        runtime=study_runtime,
    run:
        run_job("cluster", wildcards, input, output, log)


rule portfolio:
    """Simulate blends of the stored predictions, and order the algorithms by gain per second."""
    input:
        rules.tabulate.output,
        when_outdated("portfolio"),
    output:
        RESULTS / "portfolio.csv",
    log:
        RESULTS / "logs/portfolio.log",
    resources:
        mem_mb=study_memory,
        runtime=study_runtime,
    run:
        run_job("portfolio", wildcards, input, output, log)
