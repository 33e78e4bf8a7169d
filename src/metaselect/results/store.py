"""The layout of a results folder, and the receipts that tell Snakemake what is done.

A job's last act is to write a receipt, named after the job's key, that lists the files it stands
for. Staleness therefore needs neither modification times nor Snakemake's own records.
"""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from metaselect.base.files import write_text

FORMAT = 1  # Of everything in a results folder.


@dataclass(frozen=True)
class Store:
    results: Path

    @property
    def root(self) -> Path:
        return self.results / "store"

    @property
    def plan(self) -> Path:
        return self.root / "plan.json"

    @property
    def runs(self) -> Path:
        return self.root / "runs"

    @property
    def measures(self) -> Path:
        return self.root / "measures"

    def receipt(self, rule: str, job: str) -> Path:
        return self.root / "done" / rule / f"{job}.json"

    def log(self, rule: str, job: str) -> Path:
        return self.results / "logs" / rule / f"{job}.log"

    def write_receipt(self, receipt: Path, files: Iterable[Path], **content: Any) -> None:
        sizes = {file.relative_to(self.results).as_posix(): file.stat().st_size for file in files}
        # The first line is all that planning reads.
        write_text(receipt, f"[{json.dumps(sizes)},\n{json.dumps(content)}]\n")

    def read_receipt(self, receipt: Path) -> dict[str, Any]:
        return json.loads(receipt.read_bytes())[1]

    def files_of(self, receipt: Path) -> dict[str, int] | None:
        """Each file's size, by its path in the results folder; None without a whole receipt."""
        try:
            first, _, rest = receipt.read_bytes().partition(b"\n")
            return json.loads(first[1:-1]) if rest.endswith(b"}]\n") else None
        except (OSError, ValueError):
            return None

    def is_true(self, receipt: Path) -> bool:
        """Whether a receipt is whole, and none of its files is gone or cut short."""
        files = self.files_of(receipt)
        try:
            return files is not None and all(
                (self.results / name).stat().st_size == size for name, size in files.items()
            )
        except OSError:
            return False


def job_name(label: str, key: str) -> str:
    """Readable in Snakemake's messages, yet safe in any path or command."""
    return f"{re.sub(r'[^A-Za-z0-9]+', '-', label).strip('-')[:40] or 'dataset'}.{key}"
