"""This module lists the installed versions that made a results folder, for `pip install -r`."""

import platform
from collections.abc import Iterable
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from metaselect.study.code import OWN
from metaselect.study.libraries import version_of


def requirements_text(libraries: Iterable[str]) -> str:
    """Return a requirements file that pins these libraries and all that they and we need."""
    python, version = platform.python_version(), version_of(OWN)
    lines = [
        f"# These results were made by {OWN} {version} with Python {python}",
        f"# on {platform.system()} {platform.machine()}. To reproduce them, get that Python",
        f"# (for example with `uv venv --seed --python {python}`), and run:",
        "#   pip install -r requirements.txt",
        f"#   pip install --no-deps FOLDER   # The source or the wheel of {OWN} {version}.",
    ]
    installed = _closure([OWN, *libraries])
    lines += [_pin(name, installed[name]) for name in sorted(installed) if name != OWN]
    return "\n".join(lines) + "\n"


def _closure(names: Iterable[str]) -> dict[str, metadata.Distribution]:
    """Return those of the libraries that are installed, with all that they need on this machine."""
    found: dict[str, metadata.Distribution] = {}
    waiting, seen = [(canonicalize_name(name), "") for name in names], set()
    while waiting:
        name, extra = wanted = waiting.pop()
        if wanted in seen or version_of(name) is None:
            continue
        seen.add(wanted)
        found[name] = metadata.distribution(name)
        for need in map(Requirement, found[name].requires or ()):
            if need.marker is None or need.marker.evaluate({"extra": extra}):
                waiting += [(canonicalize_name(need.name), each) for each in ("", *need.extras)]
    return found


def _pin(name: str, library: metadata.Distribution) -> str:
    """Return a library's line, which is a comment if it did not come from a package index."""
    # Conda's packages record the folder that they were built in, but they are public releases.
    is_condas = (library.read_text("INSTALLER") or "").strip() == "conda"
    if library.read_text("direct_url.json") and not is_condas:
        return f"# {name}=={library.version} came from a file or a URL. Install it in the same way."
    # An index has no local versions, such as 2.5.0+cpu.
    public, _, build = library.version.partition("+")
    return f"{name}=={public}" + (f"  # The build was +{build}." if build else "")
