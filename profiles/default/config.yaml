# Snakemake loads this profile by itself.
scheduler: greedy # The default solves an integer program every round.
force-use-threads: true # A rule only hands its job to a fork, and needs no Snakemake of its own.
keep-going: true # One bad dataset does not stop the others.
rerun-incomplete: true
nolock: true # The study holds a lock of its own, which a killed run does not leave behind.
quiet: [rules, host] # Jobs report their own progress.
