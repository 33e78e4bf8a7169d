import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import yaml
from support.openml_server import API, OpenMLServer, error, to_arff
from support.reference import ROOT, reference
from support.study import StudyFolder, blobs

from metaselect.data.load import load, read_raw
from metaselect.data.sources.listing import expand, fingerprint
from metaselect.data.sources.openml.cache import cached_file
from metaselect.data.sources.openml.process import call_in_process
from metaselect.data.sources.openml.records import (
    dataset_record,
    splits_file,
    suite_record,
    task_record,
)
from metaselect.data.spec import DatasetSpec
from metaselect.errors import InputError

HALVES = [(range(30), range(30, 60), 0), (range(30, 60), range(30), 0)]


def fetch(settings, **keys):
    return load(DatasetSpec(**keys), settings)


def impatient(settings):
    return settings.model_copy(update={"timeout_s": 0.3})


def test_a_download_happens_once_and_then_needs_no_server(server, settings):
    server.add_dataset(7, "blobs", blobs(0))
    before = fingerprint(DatasetSpec(openml=7), settings)
    assert not server.requests
    with ThreadPoolExecutor(3) as pool:
        first, *_ = pool.map(lambda _: fetch(settings, openml=7), range(3))
    assert server.requests.count("/data/7.arff") == 1
    server.stop()
    assert fetch(settings, openml=7).X.equals(first.X)
    assert first.X["b"].tolist() == blobs(0)["b"].tolist()
    assert fingerprint(DatasetSpec(openml=7), settings) == before
    assert read_raw(7, settings).shape == (60, 5)


@pytest.mark.parametrize("ignored", [["a", "b"], "a,b", '"a","b"'])
def test_the_default_target_row_id_and_ignored_columns_are_honoured(server, settings, ignored):
    table = blobs(0).assign(key=np.arange(60) * 7)
    server.add_dataset(
        7, "x", table, target="colour", row_id_attribute="key", ignore_attribute=ignored
    )
    dataset = fetch(settings, openml=7)
    assert (dataset.target.name, list(dataset.X)) == ("colour", ["c", "class"])


def test_sparse_string_date_and_latin_1_data_loads(server, settings):
    text = (
        "% Montréal\n@relation r\n@attribute n numeric\n@attribute s string\n"
        "@attribute d date yyyy-MM-dd\n@attribute class {no,yes}\n@data\n"
        "{0 2,1 é,2 1970-01-03,3 yes}\n{1 b,2 1970-01-02}\n{}\n"
    )
    server.add_dataset(7, "sparse", text.encode("latin-1"))
    dataset = fetch(settings, openml=7, encoding="latin-1")
    assert dataset.y.tolist() == [1, 0, 0]
    assert dataset.X["n"].tolist() == [2, 0, 0]
    assert dataset.X[:2][["s", "d"]].to_numpy().tolist() == [["é", 2], ["b", 1]]


def test_a_name_means_the_oldest_active_version_unless_one_is_given(server, settings):
    for version, status in ((1, "deactivated"), (2, "active"), (3, "active")):
        server.add_dataset(version, "my data", blobs(0, 30 * version), version, status)
    assert len(fetch(settings, openml="my data").y) == 60
    assert len(fetch(settings, openml="my data", version=3).y) == 90
    with pytest.raises(InputError, match="deactivated"):
        fetch(settings, openml="my data", version=1)
    assert len(fetch(settings, openml="my data", version=1, allow_deactivated=True).y) == 30
    server.stop()
    assert len(fetch(settings, openml="my data").y) == 60


def test_a_tasks_splits_follow_the_rows_that_have_a_class(server, settings):
    table = blobs(0)
    table.loc[0, "colour"] = None
    server.add_dataset(7, "blobs", table)
    odd, even = range(1, 60, 2), range(0, 60, 2)
    server.add_task(1, 7, [*HALVES, (odd, even, 1), (even, odd, 1)], target="colour")
    dataset = fetch(settings, openml_task=1)
    assert dataset.target.name == "colour"
    assert [(len(s.train), len(s.test), s.repeat) for s in dataset.splits] == [
        (29, 30, 0),
        (30, 29, 0),
        (30, 29, 1),
        (29, 30, 1),
    ]
    assert dataset.X["b"][dataset.splits[0].test].tolist() == table["b"][30:].tolist()
    assert fetch(settings, openml_task=1, task_splits=False).splits is None


@pytest.mark.parametrize("splits", [[(range(60), range(60), 0)], [(range(9), [60], 0)], []])
def test_unsound_splits_are_refused_and_not_kept(server, settings, splits):
    server.add_dataset(7, "blobs", blobs(0))
    server.add_task(1, 7, splits)
    with pytest.raises(InputError, match="splits of task 1"):
        fetch(settings, openml_task=1)
    server.add_task(1, 7, HALVES)
    assert len(fetch(settings, openml_task=1).splits) == 2


def test_regression_tasks_datasets_and_suites_load(server, settings):
    rows = len(blobs(7))
    server.add_dataset(7, "rated", blobs(7).assign(**{"class": [n % 3 * 1.0 for n in range(rows)]}))
    server.add_dataset(8, "priced", blobs(8).assign(**{"class": [n / 3 for n in range(rows)]}))
    server.add_task(1, 7, HALVES, kind=2)
    server.add_suite(99, [1])
    rated = fetch(settings, openml_task=1)
    assert rated.target.task == "regression" and len(rated.splits) == 2
    assert fetch(settings, openml=8).y[:2] == pytest.approx([0, 1 / 3])
    assert [member.name for member in expand([DatasetSpec(openml_suite=99)], settings)] == ["rated"]


def test_a_suite_lists_its_classification_tasks_and_then_needs_no_server(server, settings):
    for id in (7, 8, 9):
        server.add_dataset(id, f"d{id}", blobs(id))
    for task, dataset, kind in ((1, 7, 1), (2, 8, 2), (3, 9, 1), (4, 9, 1), (5, 404, 1), (6, 8, 8)):
        server.add_task(task, dataset, kind=kind)
    server.add_suite(99, range(1, 7))
    members = expand([DatasetSpec(openml_suite=99)], settings)
    assert [(m.name, m.family) for m in members] == [
        ("d7", "d7"),
        ("d9-task-3", "d9"),
        ("d9-task-4", "d9"),
        ("openml-task-5", "openml-task-5"),
    ]
    with pytest.raises(InputError, match="not classification"):
        fetch(settings, openml_task=6)
    regression = suite_record(99, 2, settings)["members"]
    assert [member["name"] for member in regression] == ["d8", "openml-task-5"]
    server.stop()
    kept = expand([DatasetSpec(openml_suite=99, exclude=[9, "openml-task-5"])], settings)
    assert [member.openml_task for member in kept] == [1]
    with pytest.raises(InputError, match="is 'A suite', not 'CC18'"):
        expand([DatasetSpec(openml_suite=99, expect={"name": "CC18"})], settings)


@pytest.mark.parametrize(
    ("path", "reply", "message"),
    [
        (f"{API}data/7", error(111, "Unknown dataset"), "has no dataset 7"),
        (f"{API}data/7", error(112, "No access granted"), "is private"),
        (f"{API}data/7", error(103, "Authentication failed"), "does not accept the API key"),
        (f"{API}data/7", error(102, "No key"), "needs an API key"),
        (f"{API}data/7", error(113, "Could not find data file record"), "does not give dataset 7"),
        (f"{API}data/7", error(107, "Database connection error"), "is busy"),
        (f"{API}data/7", (502, b"<html><body>Bad gateway</body></html>"), "not an OpenML reply"),
        (f"{API}data/7", (200, b"<html><body>Log in</body></html>"), "not an OpenML reply"),
        ("/data/7.arff", (200, b"@relation cut"), "does not match its checksum"),
        ("/data/7.arff", (503, b""), "not an OpenML reply"),
    ],
)
def test_a_failure_is_one_line_and_is_not_remembered(server, settings, path, reply, message):
    server.add_dataset(7, "blobs", blobs(0))
    sound, server.replies[path] = server.replies[path], reply
    with pytest.raises(InputError, match=message) as caught:
        fetch(settings, openml=7)
    assert "\n" not in str(caught.value)
    server.replies[path] = sound
    assert len(fetch(settings, openml=7).y) == 60


@pytest.mark.parametrize("path", [f"{API}data/7", "/data/7.arff"])
def test_a_silent_server_times_out(server, settings, path):
    server.add_dataset(7, "blobs", blobs(0))
    server.replies[path] = server.STALL
    with pytest.raises(InputError, match=r"did not answer in 0\.3 s"):
        fetch(impatient(settings), openml=7)


def test_a_slow_download_outlasts_the_timeout_while_it_makes_progress(server, settings):
    server.add_dataset(7, "blobs", blobs(0))
    server.pauses["/data/7.arff"] = 0.06
    assert len(fetch(impatient(settings), openml=7).y) == 60


def test_a_query_that_dies_is_reported():
    with pytest.raises(ChildProcessError):
        call_in_process(lambda: os._exit(1), 5)


def test_an_unknown_name_is_named(settings):
    with pytest.raises(InputError, match="no dataset called 'irs' with version 2"):
        fetch(settings, openml="irs", version=2)


def test_a_corrupt_cache_is_fetched_again_or_named(server, settings):
    server.add_dataset(7, "blobs", blobs(0))
    fetch(settings, openml=7)
    [file] = Path(settings.cache).rglob("*.arff")
    shortened = b"\n".join(file.read_bytes().split(b"\n")[:-5])
    file.write_bytes(shortened)
    assert len(fetch(settings, openml=7).y) == 60
    file.write_bytes(shortened)
    server.stop()
    with pytest.raises(InputError, match=r"data-7\.arff is corrupt, and .* cannot be reached"):
        fetch(settings, openml=7)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"expect": {"name": "iris"}}, "is 'blobs', not 'iris'"),
        ({"expect": {"rows": 61}}, "60 rows, not 61"),
        ({"expect": {"columns": 4}}, "5 columns, not 4"),
        ({"target": "Class"}, "Did you mean 'class'"),
        ({}, "has the targets colour,class"),
    ],
)
def test_a_dataset_that_is_not_as_expected_is_refused(server, settings, keys, message):
    server.add_dataset(7, "blobs", blobs(0), target="class" if keys else "colour,class")
    with pytest.raises(InputError, match=message):
        fetch(settings, openml=7, **keys)


@pytest.mark.parametrize("is_home", [True, False])
def test_the_users_key_goes_to_their_own_server_only(server, settings, monkeypatch, is_home):
    monkeypatch.setattr("openml.config.apikey", "0" * 32)
    if is_home:
        monkeypatch.setattr("openml.config.server", server.url)
    server.add_dataset(7, "blobs", blobs(0))
    fetch(settings, openml=7)
    assert {"api_key" in request for request in server.requests} == {is_home}


def test_the_users_key_does_not_follow_a_file_to_another_site(server, settings, monkeypatch):
    monkeypatch.setattr("openml.config.apikey", "0" * 32)
    monkeypatch.setattr("openml.config.server", server.url)
    with OpenMLServer() as other:
        other.add_dataset(7, "blobs", blobs(0))
        server.add_dataset(7, "blobs", blobs(0), url=f"{other.root}/data/7.arff")
        fetch(settings, openml=7)
    assert other.requests == ["/data/7.arff"]


def test_a_broken_download_is_tried_again(server, settings, monkeypatch):
    monkeypatch.setattr("metaselect.data.sources.openml.client.ATTEMPTS", 2)
    server.add_dataset(7, "blobs", blobs(0))
    server.replies["/data/7.arff"] = [(200, b"@rel", 9000), server.replies["/data/7.arff"]]
    assert len(fetch(settings, openml=7).y) == 60


def test_a_refused_suite_or_member_is_asked_for_again(server, settings):
    def names():
        return [member.name for member in expand([DatasetSpec(openml_suite=99)], settings)]

    server.replies[f"{API}study/99"] = error(602, "Study not visible for you")
    with pytest.raises(InputError, match="suite 99 is private"):
        names()
    server.add_suite(99, [1])
    server.add_task(1, 7)
    assert names() == ["openml-task-1"]
    server.add_dataset(7, "blobs", blobs(0))
    assert names() == ["blobs"]
    server.stop()
    assert names() == ["blobs"]


def test_a_study_of_runs_is_not_taken_for_a_suite(server, settings):
    server.add_suite(99, [1], entity="run")
    with pytest.raises(InputError, match="study 99 is not a suite"):
        expand([DatasetSpec(openml_suite=99)], settings)


def test_the_users_own_client_is_left_as_it_was(server, settings):
    import openml

    before = openml.config.server, openml.config.get_cache_directory()
    server.add_dataset(7, "blobs", blobs(0))
    fetch(settings, openml=7)
    assert (openml.config.server, openml.config.get_cache_directory()) == before
    assert [path.name for path in Path(settings.cache).iterdir()] == ["v1"]


def test_a_cache_as_release_0_2_wrote_it_serves_offline(server, settings):
    server.stop()
    splits = "@relation s\n@attribute type {TRAIN,TEST}\n"
    splits += "".join(f"@attribute {name} numeric\n" for name in ("rowid", "repeat", "fold"))
    splits += "@data\n" + "".join(f"{'TEST' if n < 9 else 'TRAIN'},{n},0,0\n" for n in range(60))
    dataset = {"name": "d", "url": "", "md5": "", "status": "active", "target": "class"}
    files = {
        "suite-99.json": {"name": "A suite", "members": [{"task": 1, "dataset": 7, "name": "d"}]},
        "task-1.json": {"type": 1, "dataset": 7, "target": "class", "splits_url": server.root},
        "data-list-data_name-d-status-active.json": 7,
        "data-7.json": dataset | {"set_aside": ["a"]},
        "data-7.arff": to_arff(blobs(0)),
        "splits-1.arff": splits,
    }
    for name, content in files.items():
        text = content if isinstance(content, str) else json.dumps(content)
        cached_file(name, lambda path, text=text: path.write_text(text), settings)
    [member] = expand([DatasetSpec(openml_suite=99)], settings)
    assert len(load(member, settings).splits[0].test) == 9
    assert "a" not in fetch(settings, openml="d").X


def test_replies_recorded_from_the_real_server_are_understood(server, settings):
    description = "data-description.xml"
    recorded = {"data/61": description, "data/1": description, "task/1": "task.xml"}
    for path, file in (recorded | {"data/features/61": "data-features.xml"}).items():
        # The addresses in the replies are pointed at the local server.
        reply = reference(f"openml/{file}").read_text()
        reply = re.sub(r"(?<=url>)https?://[^/]+", server.root, reply)
        server.replies[API + path] = 200, reply.encode()
    server.listing.append({"did": 61, "name": "iris", "version": 1, "status": "active"})
    record, task = dataset_record(61, settings), task_record(1, settings)
    assert (record["name"], record["target"], record["status"]) == ("iris", "class", "active")
    assert (task["type"], task["dataset"], task["target"]) == (1, 1, "class")
    splits = reference("openml/task-splits.arff").read_bytes()
    server.replies["/api_splits/get/1/Task_1_splits.arff"] = 200, splits
    written = splits_file(1, bool, settings).read_text()
    assert written.count("\nTEST,") == splits.count(b"\nTEST,") > 0


@pytest.mark.parametrize(("name", "count"), [("statlog", 10), ("weighting", 25), ("cc18", 1)])
def test_the_shipped_configs_check_what_they_download(server, settings, name, count):
    server.add_dataset(7, "blobs", blobs(0))
    server.add_task(1, 7)
    server.add_suite(99, [1], "OpenML-CC18 Curated Classification benchmark")
    config = yaml.safe_load((ROOT / "config" / f"{name}.yaml").read_text())
    entries = [DatasetSpec(**entry) for entry in config["datasets"]]
    assert config["results"] == f"results-{name}"
    assert all(entry.expect.name for entry in entries)
    assert len(expand(entries, settings)) == count


def test_a_study_keeps_its_other_work_then_runs_offline(server, tmp_path):
    server.add_dataset(7, "member", blobs(0))
    server.add_task(1, 7, HALVES)
    server.add_suite(99, [1])
    datasets = [{"openml_suite": 99}, {"name": "late", "openml": 8}]
    study = StudyFolder(tmp_path, datasets=datasets, openml={"server": server.url})
    study.config["algorithms"] = ["Default"]

    failed = study.run(check=False)
    assert failed.code and "OpenML has no dataset 8" in failed.text
    assert "Traceback" not in failed.text and "INFO:" not in failed.text
    assert not (study.results / "errors.csv").exists()

    server.add_dataset(8, "late", blobs(1))
    assert study.run().fitted == {"late": 1}

    server.stop()
    study.config["algorithms"].append("Discrim")
    assert study.run().fitted == {"member": 1, "late": 1}
    assert len(study.table()) == 4


def test_planning_does_not_hang_on_a_silent_server(server, tmp_path):
    server.replies[f"{API}study/99"] = server.STALL
    openml = {"server": server.url, "timeout_s": 0.5}
    outcome = StudyFolder(tmp_path, datasets=[{"openml_suite": 99}], openml=openml).run(
        "-n", check=False
    )
    assert outcome.code and "datasets[0]: cannot get OpenML suite 99" in outcome.text
    assert "Traceback" not in outcome.text
