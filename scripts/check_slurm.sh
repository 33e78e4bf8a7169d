#!/usr/bin/env bash
# Runs a small study on real SLURM daemons and locally, and checks that the numbers are equal.
# Needs root, the `slurm` extra, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
# All of it runs in private namespaces, so the machine's network, /etc/slurm and daemons are left
# alone, and no process outlives the script.
set -euo pipefail

if [ "${1:-}" != inside ]; then
  exec unshare --net --uts --mount --pid --fork --kill-child --mount-proc bash "$0" inside
fi

work=$(mktemp -d)
trap 'pkill -x "slurmd|slurmctld|munged" || true; sleep 1; rm -rf "$work"' EXIT
chmod 755 "$work"
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo # Slurm resolves no name while 127.0.0.1 is the only address.

# The executor plugin drops SLURM_CONF, so the file has to be in its default place.
mount -t tmpfs tmpfs /etc/slurm
mkdir -p /run/munge "$work"/{state,spool}
mount -t tmpfs -o mode=755 tmpfs /run/munge
cat > /etc/slurm/slurm.conf <<CONF
ClusterName=check
SlurmctldHost=localhost
SlurmUser=root
MinJobAge=7200
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
SlurmctldLogFile=$work/slurmctld.log
SlurmdLogFile=$work/slurmd.log
SlurmdParameters=config_overrides
NodeName=localhost CPUs=2 RealMemory=16000
PartitionName=main Nodes=localhost Default=YES State=UP
CONF
mungekey --create --keyfile "$work/munge.key"
munged --force --key-file "$work/munge.key" --log-file "$work/munged.log" \
  --pid-file "$work/munged.pid" --seed-file "$work/munged.seed"
slurmctld
slurmd
for _ in $(seq 30); do sinfo --noheader --states idle | grep -q idle && break; sleep 1; done

metaselect init "$work/study" > /dev/null
cd "$work/study"
python - <<'PYTHON'
import pandas as pd
from sklearn.datasets import make_classification

X, y = make_classification(4000, random_state=0)
pd.DataFrame(X).add_prefix("x").assign(label=y).to_csv("large.csv", index=False)
PYTHON
cat > killed.py <<'PYTHON'
import os
import subprocess

from sklearn.naive_bayes import GaussianNB


class NeedsMemory(GaussianNB):
    """Dies as a job past its memory does, until the large dataset's job is given more."""

    def fit(self, X, y):
        if len(X) > 1000 and (job := os.environ.get("SLURM_JOB_ID")):
            granted = subprocess.check_output(["squeue", "-h", "-j", job, "-o", "%m"], text=True)
            if int(granted.strip().removesuffix("M")) < 3000:
                os.kill(os.getpid(), 9)
        return super().fit(X, y)
PYTHON
cat > config/config.yaml <<'YAML'
datasets: [{builtin: wine}, {builtin: glass}, {path: large.csv, target: label}]
algorithms: [C4.5, Discrim, kNN, {name: hungry, estimator: killed.NeedsMemory}]
metafeatures: [statlog]
YAML

snakemake --cores 2 --config results=local
snakemake --profile profiles/slurm --config results=cluster --slurm-no-account \
  --slurm-status-command squeue --slurm-init-seconds-before-status-checks 3 \
  --seconds-between-status-checks 3
squeue --states all --format "%.4i %.10T %.5C %.8m %.8l %k" | tee jobs.txt
# The large dataset had both cores, failed once, and then had more memory and time.
grep -q "FAILED  *2 .*large" jobs.txt
grep -q "COMPLETED  *2 .*large" jobs.txt
grep -q "Cores: 2" cluster/logs/evaluate/large.log

python - <<'PYTHON'
from pathlib import Path

import pandas as pd

for name in ("errors.csv", "metafeatures.csv", "meta.csv", "selection.csv"):
    local, cluster = (pd.read_csv(Path(folder) / name) for folder in ("local", "cluster"))
    times = local.filter(like="seconds").columns
    pd.testing.assert_frame_equal(
        local.drop(columns=times), cluster.drop(columns=times), check_exact=True
    )
assert (pd.read_csv("cluster/errors.csv")["status"] == "ok").all()
assert Path("cluster/report.html").exists()
print("The cluster's numbers equal the local run's.")
PYTHON
