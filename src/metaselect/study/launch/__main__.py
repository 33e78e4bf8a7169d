"""The command of every rule. A `script:` would import Snakemake again in each job."""

import os
import sys

from metaselect.study.launch.client import ADDRESS, hand_over

if ADDRESS in os.environ:
    sys.exit(hand_over(sys.argv[1:]))

from metaselect.study.launch.runner import run_job

sys.exit(run_job(sys.argv[1:]))
