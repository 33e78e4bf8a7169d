# snakemake --profile profiles/slurm
# The rules scale threads, memory and run time to each dataset, and raise them on each retry.
executor: slurm
jobs: 100
retries: 2
latency-wait: 60 # Shared file systems show a node's files late.
# default-resources:
#   slurm_account: your-account
#   slurm_partition: your-partition
