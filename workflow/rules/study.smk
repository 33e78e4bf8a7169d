from snakemake.utils import min_version

min_version("9.27")


include: "common.smk"
include: "hooks.smk"
include: "resources.smk"
include: "datasets.smk"
include: "metalearning.smk"
include: "report.smk"
