"""A throwaway study folder, and two ways to run it."""

import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from metaselect.study.project import create_study
from metaselect.tables import read_csv
from support.runner import run_study

QUICK = {
    "algorithms": ["Discrim", "kNN", "Default"],
    "evaluation": {"folds": 3},
    "metafeatures": ["statlog"],
    "meta_learners": ["average_rank"],
}


def blobs(seed, rows=60, spread=1.0):
    """A small table with numeric and nominal attributes, gaps, and three classes."""
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % 3
    table = pd.DataFrame(rng.normal(y[:, None], spread, (rows, 3)).round(3), columns=list("abc"))
    table["colour"] = np.array(["red", "green", "blue"])[(y + (rng.random(rows) < 0.5)) % 3]
    table.loc[rng.random(rows) < 0.1, "a"] = np.nan
    table["class"] = np.array(["low", "mid", "top"])[y]
    return table


@dataclass
class Outcome:
    code: int
    text: str

    @property
    def did_nothing(self):
        return "Nothing to be done" in self.text

    @property
    def fitted(self):
        """How many algorithms were fitted, by dataset, where any was."""
        counts = re.findall(r"^(.+): (\d+) fitted, \d+ reused", self.text, re.MULTILINE)
        return {name: int(count) for name, count in counts if int(count)}


class StudyFolder:
    """Edit `config`, then `run`. By default a run stops at the tables, which is quicker."""

    def __init__(self, path, **config):
        self.path = path
        self.config = {"datasets": [], **yaml.safe_load(yaml.safe_dump(QUICK)), **config}
        if not (path / "Snakefile").exists():
            create_study(path)

    def add_dataset(self, name, table, **keys):
        file = f"data{len(self.config['datasets'])}.csv"
        table.to_csv(self.path / file, index=False)
        self.config["datasets"].append({"name": name, "path": file, "target": "class", **keys})
        return self.path / file

    def command(self, *arguments, target="tabulate", cores=2):
        return [sys.executable, "-m", "snakemake", target, "--cores", str(cores), *arguments]

    def save(self):
        text = yaml.safe_dump(self.config, sort_keys=False)
        (self.path / "config" / "config.yaml").write_text(text)

    def run(self, *arguments, target="tabulate", cores=2, check=True, save=True, before=None):
        """Run the jobs without Snakemake. Of its flags, -n, -R and --forceall are understood.

        `before` is pickled, and called first in the process that runs the study.
        """
        if save:
            self.save()
        with tempfile.NamedTemporaryFile("r") as log:
            code = run_study(self.path, arguments, target, cores, Path(log.name), before)
            outcome = Outcome(code, log.read())
        assert not check or code == 0, outcome.text
        return outcome

    def snakemake(self, *arguments, target="tabulate", cores=2, check=True, save=True, env=None):
        """Run the real command. It is slow, so keep it for tests of the workflow itself."""
        if save:
            self.save()
        done = subprocess.run(
            self.command(*arguments, target=target, cores=cores),
            cwd=self.path,
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=900,
        )
        assert not check or done.returncode == 0, done.stdout
        return Outcome(done.returncode, done.stdout)

    @property
    def results(self):
        return self.path / self.config.get("results", "results")

    def table(self, name="errors.csv"):
        return read_csv(self.results / name)

    def errors(self):
        return self.table().set_index(["dataset", "algorithm"])

    def numbers(self):
        """Everything in the tables that the same config must reproduce."""
        errors = self.table()
        timeless = errors.drop(columns=errors.filter(like="seconds").columns)
        return timeless.to_csv(), (self.results / "meta.data").read_text()
