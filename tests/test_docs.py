"""The manual's examples run, and its links lead somewhere."""

import re

import pytest
import yaml
from support.reference import ROOT
from support.study import StudyFolder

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


@pages_with("yaml")
def test_config_examples_are_valid(page):
    for block in blocks(page, "yaml"):
        Config.model_validate({"datasets": [{"builtin": "wine"}]} | yaml.safe_load(block))


def test_the_example_of_an_own_estimator_runs_in_a_study(tmp_path):
    page = ROOT / "docs/extending.md"
    study = StudyFolder(tmp_path, **yaml.safe_load(blocks(page, "yaml")[0]))
    (tmp_path / "centroids.py").write_text(blocks(page, "python")[0])
    study.run()
    errors = study.errors()["error"]
    assert len(errors) == 3
    assert (errors < 0.15).all()


def test_links_lead_to_files_and_headings():
    for page in PAGES:
        for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            file = page.parent / target if target else page
            assert file.exists(), f"{page.name}: {target}"
            if heading:
                titles = re.findall(r"^#+ (.*)", file.read_text().lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
                assert heading in anchors, f"{page.name}: {target}#{heading}"
