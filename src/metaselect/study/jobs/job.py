"""What every rule's function is given."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from metaselect.study.plan import Plan


@dataclass(frozen=True)
class Job:
    plan: Plan
    rule: str
    name: str
    threads: int
    can_retry: bool  # With more memory, on a cluster.
    say: Callable[[str], None]  # To the terminal; all other output goes to the log.

    @property
    def receipt(self) -> Path:
        return self.plan.store.receipt(self.rule, self.name)

    @property
    def results(self) -> Path:
        return self.plan.store.results

    def finish(self, files: Iterable[Path], **content: Any) -> None:
        self.plan.refuse_edited_sources()
        self.plan.store.write_receipt(self.receipt, files, **content)

    def publish(self, write: Callable[[], Iterable[Path]], said: Callable[[], list[str]]) -> None:
        """Replace the rule's earlier files, of which none may outlive its config."""
        store = self.plan.store
        for earlier in list(self.receipt.parent.glob("*.json")):
            files = store.files_of(earlier) or {}
            earlier.unlink()
            for name in files:
                (self.results / name).unlink(missing_ok=True)
        self.finish(write(), said=said())
