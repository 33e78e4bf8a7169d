"""The manual's examples run, and its links lead somewhere."""

import re
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.datasets import load_iris
from support.metatables import planted
from support.reference import ROOT
from support.study import StudyFolder

from metaselect.data.load import from_memory, load_file
from metaselect.evaluation.api import evaluate
from metaselect.evaluation.protocol import Protocol
from metaselect.study.config import Config

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def pages_with(language):
    found = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", found, ids=lambda page: page.name)


@pages_with("python")
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for block in blocks(page, "python"):
        exec(compile(block, str(page), "exec"), namespace)


def save_modules(page, folder):
    """Write each block that the page says to save, and return the modules' names."""
    found = re.findall(r"as\s`(\w+)\.py`:\s+```python\n(.*?)^```", page.read_text(), re.M | re.S)
    for name, code in found:
        (folder / f"{name}.py").write_text(code)
    return [name for name, _ in found]


def fit_algorithms(config, folder):
    X, y = load_iris(return_X_y=True)
    frames = {"id": np.arange(len(X)).repeat(4), "level": X.ravel(), "class": y.repeat(4)}
    pd.DataFrame(frames).to_csv(folder / "frames.csv", index=False)
    table, series = from_memory(X, y), load_file(folder / "frames.csv", "class", series="id")
    for algorithm in (spec.resolve() for spec in config.algorithms):
        dataset = series if algorithm.series_only else table
        (run,) = evaluate(dataset, [algorithm], Protocol(folds=2, max_rows=60)).itertuples()
        assert run.status == "ok", f"{run.algorithm}: {run.reason}"


def fit_meta_learners(config):
    table = replace(planted(20), measure_groups={"side": "statlog"})
    for spec in config.meta_learners:
        scores = spec.build(config.seed).fit(table).predict(table.features)
        assert scores.shape == table.losses.shape


@pages_with("yaml")
def test_all_that_a_config_example_names_can_be_fitted(page, tmp_path, monkeypatch):
    for name in save_modules(page, tmp_path):
        monkeypatch.delitem(sys.modules, name, raising=False)
    monkeypatch.syspath_prepend(tmp_path)
    for given in map(yaml.safe_load, blocks(page, "yaml")):
        config = Config.model_validate({"datasets": [{"builtin": "wine"}]} | given)
        if "algorithms" in given:
            fit_algorithms(config, tmp_path)
        if "meta_learners" in given:
            fit_meta_learners(config)


def test_the_example_of_a_paper_leaves_every_file_that_the_page_names(tmp_path):
    page = ROOT / "docs/extending.md"
    study = StudyFolder(tmp_path, **yaml.safe_load(blocks(page, "yaml")[0]))
    save_modules(page, tmp_path)
    study.run(target="all")
    assert set(study.table()["status"]) == {"ok"}
    assert set(study.table("focus.csv")["against"]) == {
        "svm[C=1]",
        "svm[C=10]",
        "Discrim",
        "Default",
    }
    assert "separation.least" in set(study.table("focus_measures.csv")["measure"])
    assert len(study.table("tuning.csv")) == 6 * 3
    results = page.read_text().split("**The results**")[1].split("When a reviewer")[0]
    names = re.findall(r"`([\w/]+\.(?:csv|tex|pdf|json))`", results)
    assert len(names) > 10
    assert [name for name in names if not (study.results / name).exists()] == []


def test_links_lead_to_files_and_headings():
    for page in PAGES:
        for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            file = page.parent / target if target else page
            assert file.exists(), f"{page.name}: {target}"
            if heading:
                titles = re.findall(r"^#+ (.*)", file.read_text().lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
                assert heading in anchors, f"{page.name}: {target}#{heading}"
