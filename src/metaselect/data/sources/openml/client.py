"""Look up and download datasets, tasks and suites through the `openml` package.

The package has no timeout, global settings, and a cache that is neither atomic nor checked. So each
query runs in a process of its own, with an empty cache that is thrown away afterwards. The package
takes seconds to import, so this module is imported only when our own cache lacks something.
"""

import hashlib
import logging
import os
import shutil
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import openml
import requests
from openml.exceptions import OpenMLHashException

from metaselect.data.sources.openml.failures import explain, unavailable
from metaselect.data.sources.openml.process import call_in_process
from metaselect.data.spec import OpenMLSettings
from metaselect.errors import InputError

ATTEMPTS = 3


class Client:
    """This queries the server in `settings`. Its errors name `subject`, such as "dataset 31"."""

    def __init__(self, subject: str, settings: OpenMLSettings) -> None:
        self._subject, self._settings = subject, settings
        self._home, self._key = urlsplit(openml.config.server), openml.config.apikey

    def describe_dataset(self, dataset: int) -> dict[str, Any]:
        """Return a dataset's name, status, default target and the columns to leave out."""

        def query() -> dict[str, Any]:
            found = openml.datasets.get_dataset(dataset)
            # Only a listing tells whether a dataset has been deactivated.
            statuses = _statuses(data_id=[dataset], status="all")
            set_aside = [found.row_id_attribute, *(found.ignore_attribute or [])]
            return {
                "name": found.name,
                "status": statuses.get(dataset),
                "target": found.default_target_attribute,
                "set_aside": [name for name in set_aside if name],
            }

        return self._run(query)

    def find_dataset(self, name: str, version: int | None) -> int | None:
        """Return the id of that version, or else of the oldest active one. None means no match."""
        filters = {"data_version": version, "status": "all" if version else "active"}
        ids = self._run(lambda: _statuses(data_name=quote(name, safe=""), **filters))
        return min(ids, default=None)

    def describe_task(self, task: int) -> dict[str, Any]:
        """Return the type, dataset, target and address of the splits of a task of any type."""

        def query() -> dict[str, Any]:
            try:
                found = openml.tasks.get_task(task)
            except NotImplementedError:
                return {"type": None, "type_name": "of a type that the openml package cannot read"}
            return {
                "type": found.task_type_id.value,
                "type_name": found.task_type,
                "dataset": found.dataset_id,
                "target": getattr(found, "target_name", None),
                "splits_url": found.estimation_procedure["data_splits_url"],
            }

        return self._run(query)

    def describe_suite(self, suite: int | str) -> dict[str, Any]:
        """Return a suite's name and the ids of its tasks."""

        def query() -> dict[str, Any]:
            try:
                found = openml.study.get_suite(quote(str(suite), safe=""))
            except ValueError as error:
                if "entity type" not in str(error):
                    raise
                message = f"OpenML study {suite} is not a suite of tasks. Check the id."
                raise InputError(message) from None
            name = " ".join(filter(None, [found.alias, found.name]))
            return {"name": name, "tasks": found.tasks or []}

        return self._run(query)

    def download_dataset(self, dataset: int, path: Path) -> None:
        """Write a dataset's ARFF file to `path`, once it has matched its published checksum."""

        def query() -> None:
            found = openml.datasets.get_dataset(dataset)
            self._use_key_for(url := str(found.url))
            try:
                downloaded = openml.datasets.get_dataset(dataset, download_data=True)
                shutil.move(str(downloaded.data_file), path)
            except OpenMLHashException:
                # The package checks the decoded text, so it refuses a sound file that is not UTF-8.
                content = requests.get(url, {"api_key": openml.config.apikey or None}).content
                checksum = hashlib.md5(content, usedforsecurity=False).hexdigest()
                if checksum != str(found.md5_checksum).lower():
                    raise
                path.write_bytes(content)

        self._run(query)

    def download_splits(self, task: int, path: Path) -> None:
        """Write a task's splits to `path`, as ARFF with the columns that OpenML gives them."""

        def query() -> None:
            found = openml.tasks.get_task(task)
            self._use_key_for(str(found.estimation_procedure["data_splits_url"]))
            splits = found.download_split()
            with path.open("w") as file:
                file.write("@relation splits\n@attribute type {TRAIN,TEST}\n")
                file.writelines(f"@attribute {n} numeric\n" for n in ("rowid", "repeat", "fold"))
                file.write("@data\n")
                for repeat, folds in splits.split.items():
                    for fold in folds:
                        train, test = splits.get(repeat, fold)
                        file.writelines(f"TRAIN,{row},{repeat},{fold}\n" for row in train)
                        file.writelines(f"TEST,{row},{repeat},{fold}\n" for row in test)

        self._run(query)

    def _run(self, query: Callable[[], Any]) -> Any:
        subject, settings = self._subject, self._settings

        def configured_query() -> Any:
            self._configure(scratch)
            try:
                return query()
            except Exception as error:
                raise explain(error, subject, settings) from None

        cache = Path(settings.cache).expanduser()
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=cache) as scratch:
            try:
                return call_in_process(configured_query, settings.timeout_s)
            except TimeoutError:
                cause = f"did not answer in {settings.timeout_s:g} s"
                raise unavailable(subject, settings, cause, "raise openml.timeout_s") from None
            except ChildProcessError:
                raise InputError(
                    f"cannot get OpenML {subject}: the process that fetched it was killed, "
                    "perhaps for lack of memory. Try again with more."
                ) from None

    def _configure(self, cache: str) -> None:
        openml.config.server = self._settings.server
        openml.config.set_root_cache_directory(cache)
        openml.config.set_retry_policy("human", ATTEMPTS)
        self._use_key_for(self._settings.server)
        os.environ["OPENML_SKIP_PARQUET"] = "true"  # OpenML publishes a checksum only for ARFF.
        logging.disable()
        warnings.simplefilter("ignore")

    def _use_key_for(self, url: str) -> None:
        """Send the user's key only if `url` is on the site that their own client is set up for."""
        given, site = urlsplit(url), self._home.netloc.removeprefix("www.")
        is_home = given.scheme == self._home.scheme and f".{given.netloc}".endswith(f".{site}")
        openml.config.apikey = self._key if is_home else ""


def _statuses(**filters: Any) -> dict[int, str]:
    """Return the status of each dataset that matches the filters, by id."""
    listing = openml.datasets.list_datasets(output_format="dataframe", **filters)
    return {int(row["did"]): row["status"] for row in listing.to_dict("records")}
