# How the Snakemake workflow catalogue describes this workflow's use.
usage:
  mandatory-flags:
    desc: >-
      Install the metaselect package into the environment that runs Snakemake first, as
      environment.yml does. The rules run in that environment, and need no other.
    flags: ""
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
    report: true
