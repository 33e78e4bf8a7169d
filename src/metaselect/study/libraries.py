"""This module finds which installed library a module belongs to, and at what version."""

import re
from functools import cache
from importlib import metadata
from pathlib import Path

from metaselect.study.checksums import key_of


@cache
def library_of(package: str, folder: Path) -> dict[str, str]:
    """Return the versions of the library that put `package` in `folder`, and of its needs."""
    listed = re.compile(rf"^{re.escape(package)}[/.].*", re.MULTILINE)
    named = list(metadata.distributions(name=package, path=[str(folder)]))
    # Few libraries go by another name than their package; the likeliest share its first letter.
    others = sorted(folder.glob("*.dist-info"), key=lambda path: path.name[0] != package[0])
    for library in named or map(metadata.PathDistribution, others):
        files = listed.findall(library.read_text("RECORD") or "")
        if files or named:
            # The files' checksums tell apart two builds of one version.
            build = key_of(sorted(line for line in files if ".pyc," not in line))
            about = library.metadata
            required = _required(about.get_all("Requires-Dist") or [])
            return required | {about["Name"].lower(): about["Version"], f"{package}:build": build}
    return {}


def _required(requirements: list[str]) -> dict[str, str]:
    names = [re.split(r"[^\w.-]", line)[0].lower() for line in requirements if "extra" not in line]
    return {name: version for name in names if (version := version_of(name))}


@cache
def version_of(name: str) -> str | None:
    """Return the version of an installed library, or None if it is not installed."""
    try:
        library = metadata.distribution(name)
    except metadata.PackageNotFoundError:
        return None
    # `version` parses the whole description as an email, which a run with nothing to do feels.
    stated = re.search(r"^Version: (.+)", library.read_text("METADATA") or "", re.MULTILINE)
    return stated[1] if stated else library.version
