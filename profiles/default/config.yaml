# Snakemake loads this profile by itself.
scheduler: greedy # The default solves an integer program every round.
keep-going: true # One bad dataset does not stop the others.
rerun-incomplete: true
nolock: true # The study holds a lock of its own, which a killed run does not leave behind.
quiet: [rules, host] # Jobs report their own progress.
