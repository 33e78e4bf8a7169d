rule select:
    """Train and judge the meta-learners, leaving one family out."""
    input:
        rules.tabulate.output,
        sources,
        when_outdated("select"),
    output:
        results("selection.csv", "selection_choices.csv", "selection_budget.csv"),
        results("selection_importance.csv", "selection_rules.csv"),
        results("aslib/description.txt", "aslib/readme.txt", "aslib/algorithm_runs.arff"),
        results("aslib/feature_values.arff", "aslib/feature_runstatus.arff", "aslib/cv.arff"),
    log:
        result("logs/select.log"),
    resources:
        mem_mb=study_memory,
        runtime=study_runtime,
    run:
        run_job("select", rule, wildcards, input, output, log)


rule cluster:
    """Cluster the datasets by their meta-features."""
    input:
        rules.tabulate.output,
        when_outdated("cluster"),
    output:
        results("clusters.csv", "clusters.json"),
        results("cluster_indices.csv", "cluster_centroids.csv", "cluster_algorithms.csv"),
    log:
        result("logs/cluster.log"),
    resources:
        mem_mb=study_memory,
        runtime=study_runtime,
    run:
        run_job("cluster", rule, wildcards, input, output, log)


rule portfolio:
    """Simulate blends of the stored predictions, and order the algorithms by gain per second."""
    input:
        rules.tabulate.output,
        when_outdated("portfolio"),
    output:
        results("portfolio.csv", "portfolio_evaluation.csv", "calibrated.csv", "distances.npz"),
    log:
        result("logs/portfolio.log"),
    resources:
        mem_mb=study_memory,
        runtime=study_runtime,
    run:
        run_job("portfolio", rule, wildcards, input, output, log)
