import argparse
import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from support.measures import overlapping
from support.reference import ROOT

import metaselect
from metaselect.cli import describe as command
from metaselect.data.dataset import Dataset
from metaselect.errors import InputError
from metaselect.metafeatures.api import describe_dataset
from metaselect.metafeatures.groups import GROUPS
from metaselect.targets.classes.target import Classes


@pytest.fixture
def run(tmp_path, capsys):
    X, y = overlapping((40, 30))
    pd.DataFrame(X.round(3)).add_prefix("x").assign(kind=y).to_csv(tmp_path / "a.csv", index=False)

    def run(*options):
        parser = argparse.ArgumentParser()
        command.add_arguments(parser)
        command.run(parser.parse_args([str(tmp_path / "a.csv"), *options]))
        return capsys.readouterr()

    return run


def test_the_table_shows_values_reasons_and_each_groups_time(run):
    out = run("--groups", "statlog,general").out
    assert re.findall(r"^(\w+) \(\d+\.\d+ s\)$", out, re.MULTILINE) == ["statlog", "general"]
    assert re.search(r"\n  N +70\n", out)
    assert re.search(r"cancor2 +undefined: two classes", out)


def test_json_is_one_flat_object_with_the_values_that_python_gives(run):
    out, err = run("--json")
    X, y = overlapping((40, 30))
    assert json.loads(out) == pytest.approx(metaselect.describe(X.round(3), y))
    assert json.loads(out)["cancor2"] is None
    assert "cancor2" in err
    assert all(f"{group} (" in err for group in GROUPS)


def test_the_seed_changes_resampling_and_nothing_else(run):
    first, second = (json.loads(run("--json", "--seed", seed).out) for seed in "01")
    assert first["brier.forest"] != second["brier.forest"]
    assert first["SDratio"] == pytest.approx(second["SDratio"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--groups", "neighborhood"], "Did you mean 'neighbourhood'"),
        (["--groups", ","], "No group"),
        (["--seed", "-1"], "0 or more"),
    ],
)
def test_a_bad_option_is_named(run, options, message):
    with pytest.raises(InputError, match=message):
        run(*options)


def test_time_series_are_described_by_their_events():
    random, y = np.random.default_rng(0), np.arange(20) % 2
    series = [np.arange(30.0) * (c - 0.5) + random.normal(size=30) for c in y]
    data = Dataset(pd.DataFrame({"height": series}), y, Classes(("down", "up")))
    found = describe_dataset(data, ["statlog"])
    assert found["N"] == 20
    assert found["p"] > 1


def test_the_docs_define_every_measure():
    page = (ROOT / "docs" / "metafeatures.md").read_text(encoding="utf-8")
    documented = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", page))))
    words = {word for name in metaselect.describe(*overlapping()) for word in name.split(".")}
    assert words - documented == set()


def test_planning_imports_no_numerical_library():
    code = "import sys, metaselect.cli.describe; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
