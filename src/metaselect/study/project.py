"""This module finds the workflow, configs and profiles that come with the package."""

import shutil
from pathlib import Path

from metaselect.errors import InputError

_PACKAGE = Path(__file__).parents[1]
# A wheel carries them inside the package; a checkout has them at its top.
PROJECT = _PACKAGE / "project" if (_PACKAGE / "project").is_dir() else _PACKAGE.parents[1]
# All the rules, for a Snakefile that has its own `configfile` and its own `rule all`.
WORKFLOW = str(PROJECT / "workflow" / "rules" / "study.smk")

SNAKEFILE = """\
from metaselect.study.project import WORKFLOW


configfile: "config/config.yaml"


include: WORKFLOW


rule all:
    input:
        rules.report.output,
"""


def create_study(folder: Path) -> None:
    """Make a study folder. Nothing is written if that would replace a file."""
    templates = [
        path.relative_to(PROJECT)
        for part in ("config", "profiles")
        for path in (PROJECT / part).rglob("*")
        if path.is_file()
    ]
    for name in (Path("Snakefile"), *templates):
        if (folder / name).exists():
            raise InputError(f"{folder / name} exists already. Choose another folder.")
    for name in templates:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(PROJECT / name, folder / name)
    (folder / "Snakefile").write_text(SNAKEFILE, encoding="utf-8")
