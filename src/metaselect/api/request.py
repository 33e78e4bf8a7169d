"""Carry out one recommendation, in the same way for the command, `recommend` and the selectors."""

import sys
import time
import warnings
from pathlib import Path
from typing import Any

from metaselect.advice.options import Options
from metaselect.advice.recommendation import ORDER_HINT, Progress, advise
from metaselect.api.datasets import is_path, load_given, read_test_rows
from metaselect.api.options import ADVICE, DATASET, OPERATING_POINT, READING, among
from metaselect.api.result import Recommendation
from metaselect.base.files import check_writable, write_text
from metaselect.data.dataset import Dataset
from metaselect.errors import DataWarning, InputError
from metaselect.race.budget import Clock
from metaselect.targets.losses import is_import_path

REPORT_SECONDS = 1.0


class Request:
    """A request holds the data and the keywords, which are checked before any work starts.

    `started` is the `time.monotonic()` from which a budget counts, if that is not now.
    """

    def __init__(
        self,
        data: Any,
        y: Any,
        keywords: dict[str, Any],
        started: float | None = None,
        needs_model: bool = False,
    ) -> None:
        started = time.monotonic() if started is None else started
        self.data, self.y, self.keywords = data, y, keywords
        self.test = keywords.get("test")
        self.save, self.report = _path(keywords.get("save")), _path(keywords.get("report"))
        _allow_own_code(keywords.get("metric"), _path(keywords.get("study")))
        given = among(keywords, ADVICE | OPERATING_POINT)
        given |= {} if self.test is None else {"verify": True}
        needs_model = needs_model or self.save is not None or self.test is not None
        self.options = Options(**given, needs_model=needs_model)
        self.clock = Clock(self.options.budget, started)
        if self.save:
            from metaselect.models.file import check_destination

            check_destination(self.save)
        if self.report:
            self._check_report(self.report)

    def load(self) -> Dataset:
        """Read the data."""
        keys = {"task": self.options.implied_task} | among(self.keywords, DATASET | READING)
        return load_given(self.data, self.y, keys)

    def answer(self, dataset: Dataset, progress: Progress = lambda name: None) -> Recommendation:
        """Advise on the dataset, and write the files that were asked for."""
        test = None
        if self.test is not None:  # Read now, so that a fault in it is found before the work.
            test = read_test_rows(self.test, dataset, among(self.keywords, READING))
        with self.clock.reserving(REPORT_SECONDS if self.report else 0):
            advice = advise(dataset, self.options, self.clock, None, progress, test)
        source = Path(self.data).name if is_path(self.data) else "the data"
        result = Recommendation(
            **vars(advice), dataset=dataset, source=source, seed=self.options.seed
        )
        if self.save and result.model:
            from metaselect.models.file import save_model

            save_model(result.model, self.save)
        if self.report:
            write_text(self.report, result.page)
        return result

    def run(self) -> Recommendation:
        """Load and answer, with a warning for each thing that reading and splitting decided."""
        result = self.answer(dataset := self.load())
        is_plain = result.split["kind"] == "random"
        caveats = [warning for warning in result.warnings if warning.endswith(ORDER_HINT)]
        for note in [*(dataset.notes if is_plain else result.notes), *caveats]:
            warnings.warn(note, DataWarning, stacklevel=3)
        return result

    def _check_report(self, report: Path) -> None:
        """Refuse a path that cannot be written, or where the page would replace data or a model."""
        if report.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"the report {report}: give a file name that ends in .html.")
        others: list[Any] = [each for each in (self.data, self.save, self.test) if is_path(each)]
        if report.resolve() in {Path(path).expanduser().resolve() for path in others}:
            raise InputError(f"the report {report} would replace the data or the model.")
        check_writable(report)


def _path(given: Any) -> Path | None:
    return None if given is None else Path(given).expanduser()


def _allow_own_code(metric: Any, study: Path | None) -> None:
    """Let a metric be imported from the current folder, and estimators from a study's too."""
    folders = [Path.cwd(), study.resolve().parent] if study else []
    if isinstance(metric, str) and is_import_path(metric):
        folders.insert(0, Path.cwd())
    sys.path += [folder for folder in dict.fromkeys(map(str, folders)) if folder not in sys.path]
