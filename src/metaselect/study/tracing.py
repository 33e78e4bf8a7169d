"""This module finds what parsing cannot: the modules that users' code loads, and what it lacks."""

import builtins
import contextlib
import json
import os
import re
import sys
import sysconfig
import tempfile
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from metaselect.base.files import file_checksum
from metaselect.study.code import LIBRARY_FOLDERS, code_behind

_NOT_THE_USERS = (sysconfig.get_path("stdlib"), f"{Path(__file__).parents[1]}{os.sep}", "<")


class Tracer:
    """A tracer notes each module that runs from now on, in this process or a fork of it.

    Python cannot remove an audit hook, so it suits only a process that ends with its job.
    """

    def __init__(self, paths: Collection[str]) -> None:
        """`paths` are the import paths of the user's code that is about to run, if any."""
        self._known = {os.path.realpath(file) for file in code_behind(*paths).sources.values()}
        self._notes = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
        if paths:
            sys.addaudithook(self._note)

    def helpers(self) -> dict[str, str]:
        """Return, by path, the checksum of each loaded module that parsing did not find."""
        descriptor = self._notes.fileno()
        lines = os.pread(descriptor, os.fstat(descriptor).st_size, 0).splitlines()
        return dict(json.loads(line) for line in reversed(lines))

    def _note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "exec" or arguments[0].co_filename.startswith(_NOT_THE_USERS):
            return
        file = Path(os.path.realpath(arguments[0].co_filename))
        if str(file) not in self._known and LIBRARY_FOLDERS.isdisjoint(file.parts):
            # Relative, so that a copied study folder looks at its own copy.
            name = os.path.relpath(file)
            with contextlib.suppress(FileNotFoundError):  # Generated code has no file.
                self._notes.write(f"{json.dumps([name, file_checksum(file)])}\n".encode())


def checksums_of(names: Iterable[str]) -> dict[str, str]:
    """Return these files' present checksums. A file that is gone has an empty one."""
    return {name: file_checksum(Path(name)) if Path(name).is_file() else "" for name in names}


def has_outside_cause(traceback: str) -> bool:
    """Return whether the code missed a file, a package or a server, which no key can cover."""
    raised = re.findall(r"^(\w+)(?::|$)", traceback, re.MULTILINE)
    kinds = [getattr(builtins, name, None) for name in raised]
    return any(isinstance(k, type) and issubclass(k, (OSError, ImportError)) for k in kinds)
