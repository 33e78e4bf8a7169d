"""This module finds the code behind a module without importing it, since Snakemake cannot."""

import ast
import importlib.util
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

from metaselect.base.files import file_checksum
from metaselect.study.checksums import key_of
from metaselect.study.libraries import library_of

OWN = "metaselect"
LIBRARY_FOLDERS = frozenset({"site-packages", "dist-packages"})
_IMPORT = re.compile(
    rb"^ *(import [\w.]+(?: as \w+)?|from [\w.]+ import (?:\([^)]*\)|.+))(?: +#.*)?$", re.MULTILINE
)


@dataclass
class Code:
    """This is the source files and the library versions on which some work depends."""

    sources: dict[str, Path] = field(default_factory=dict)  # By module name.
    libraries: dict[str, str] = field(default_factory=dict)

    @property
    def key(self) -> str:
        """The checksum of these sources and versions."""
        checksums = {name: source_checksum(path) for name, path in self.sources.items()}
        return key_of(checksums, self.libraries)


source_checksum = cache(file_checksum)


def code_behind(*paths: str, leaving_out: tuple[str, ...] = ()) -> Code:
    """Follow imports through our source and the user's, and stop at installed libraries.

    Modules whose names start with one of `leaving_out` are neither counted nor followed.
    """
    code, seen, waiting = Code(), set(), list(paths)
    while waiting:
        name = waiting.pop()
        package = name.partition(".")[0]
        if name in seen or name.startswith(leaving_out):
            continue
        seen.add(name)
        if (folder := _home(package)) is None:
            continue
        library = library_behind(package)
        code.libraries |= library
        if library and folder.name in LIBRARY_FOLDERS:
            if name in paths:  # People do edit an installed estimator in place.
                code.sources |= dict(_modules_along(name)[-1:])
            continue
        modules = _modules_along(name)
        # Our packages' __init__ files offer every name lazily, and run none of that code.
        for module, path in modules[-1:] if package == OWN else modules:
            code.sources[module] = path
            waiting += _imports(module, path)
    return code


def library_behind(package: str) -> dict[str, str]:
    """Return the versions of the library that has this package, or none for plain source."""
    folder = _home(package)
    return {} if folder is None or package == OWN else library_of(package, folder)


def users_paths(paths: Iterable[str]) -> tuple[str, ...]:
    """Return the import paths that lead neither into metaselect nor into an installed library."""
    homes = {path: _home(path.partition(".")[0]) for path in paths if path.split(".")[0] != OWN}
    return tuple(path for path, home in homes.items() if home and home.name not in LIBRARY_FOLDERS)


def can_find(path: str) -> bool:
    """Return whether the package that an import path starts with exists."""
    return _find(path.partition(".")[0]) is not None


@cache
def _find(module: str) -> ModuleSpec | None:
    parent, _, name = module.rpartition(".")
    if not parent:
        # Jobs start with the study folder on their path.
        found = PathFinder.find_spec(name, [str(Path.cwd()), *sys.path])
        return found if found and found.origin else importlib.util.find_spec(name) or found
    above = _find(parent)
    folders = list(above.submodule_search_locations or ()) if above else []
    # By its last name alone, since a namespace package would look its parent up in sys.modules.
    return PathFinder.find_spec(name, folders) if folders else None


@cache
def _home(package: str) -> Path | None:
    """Return the folder on the path that holds a package, or None if absent or Python's own."""
    spec = None if package in sys.builtin_module_names else _find(package)
    if spec is None:
        return None
    place = Path(next(iter(spec.submodule_search_locations or [spec.origin or ""])))
    is_pythons = package in sys.stdlib_module_names and place.parent != Path.cwd()
    return None if is_pythons else place.parent


@cache
def _modules_along(name: str) -> list[tuple[str, Path]]:
    """Return the modules that importing a dotted name runs, outermost first, with their files."""
    parts = name.split(".")
    specs = {".".join(parts[:n]): _find(".".join(parts[:n])) for n in range(1, len(parts) + 1)}
    return [(module, Path(s.origin)) for module, s in specs.items() if s and s.origin]


@cache
def _imports(module: str, path: Path) -> list[str]:
    """Return every name that a module imports, at any depth, or that its stub offers lazily."""
    package = module if path.stem == "__init__" else module.rpartition(".")[0]
    names, is_ours = [], module.partition(".")[0] == OWN
    for node in (
        n for file in (path, path.with_suffix(".pyi")) for n in _statements(file, is_ours)
    ):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.level <= len(package.split(".")):
            above = package.rsplit(".", node.level - 1)[0] if node.level else None
            source = ".".join(filter(None, [above, node.module]))
            names += [f"{source}.{alias.name}" for alias in node.names if source]
    return names


def _statements(path: Path, is_ours: bool) -> Iterator[ast.AST]:
    try:
        source = path.read_bytes()
        # Ours is formatted, so its imports can be picked out, which is ten times as quick.
        source = b"\n".join(_IMPORT.findall(source)) if is_ours else source
        waiting: list[ast.AST] = [ast.parse(source)]
    except (OSError, SyntaxError, ValueError):
        return  # No stub, compiled code, or a mistake that importing it will report.
    while waiting:
        yield (node := waiting.pop())
        for block in ("body", "orelse", "finalbody", "handlers", "cases"):
            waiting += getattr(node, block, ())
