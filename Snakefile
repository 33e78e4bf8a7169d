configfile: "config/config.yaml"


include: "workflow/Snakefile"


rule all:
    input:
        rules.report.output,
