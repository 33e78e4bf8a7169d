"""Sets up .venv with the pinned versions, then runs the study or the tests in it.

python3 run.py study [snakemake's arguments]
python3 run.py test [pytest's arguments]
python3 run.py lint
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / "bin"

# Per task: the extras that it needs, and its commands. Further arguments go to the last.
TASKS = {
    "study": ("", ["snakemake --cores all"]),
    "test": ("[test]", ["pytest --numprocesses auto --maxprocesses 4 --dist worksteal"]),
    "lint": (
        "[lint]",
        [
            *("ruff check", "ruff format --check", "mypy", "lint-imports --no-cache --no-logo"),
            *("snakefmt --check workflow", "snakemake --lint"),
        ],
    ),
}


def set_up(extras: str) -> None:
    pins = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = VENV / f"installed-{hashlib.sha256(pins + f'{ROOT}{extras}'.encode()).hexdigest()[:16]}"
    if stamp.exists():
        return
    print("Installing into .venv, which takes a minute or two the first time.", flush=True)
    if not (BIN / "pip").exists():
        venv.create(VENV, with_pip=True)
    install = ["-m", "pip", "install", "--quiet", "-c", "constraints.txt", "-e", f".{extras}"]
    call([str(BIN / "python"), *install])
    stamp.touch()


def call(command: list[str]) -> None:
    if status := subprocess.call(command):
        sys.exit(status)


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("metaselect needs Python 3.11 or newer.")
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        sys.exit(__doc__)
    extras, commands = TASKS[sys.argv[1]]
    os.chdir(ROOT)
    os.environ["PATH"] = f"{BIN}{os.pathsep}{os.environ.get('PATH', '')}"
    set_up(extras)
    *earlier, last = (command.split() for command in commands)
    for command in earlier:
        call(command)
    # In place of this process, so that Ctrl-C and the exit status are the command's own.
    os.execvp(last[0], last + sys.argv[2:])


if __name__ == "__main__":
    main()
