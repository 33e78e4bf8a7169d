"""After a kill, a full disk or a rival run, the same command finishes with the same numbers."""

import contextlib
import os
import random
import shutil
import signal
import subprocess
import time

import psutil
import pytest
from support.study import StudyFolder, blobs

SLOW = """
import time
from sklearn.tree import DecisionTreeClassifier

class Slow(DecisionTreeClassifier):
    def fit(self, X, y):
        time.sleep(0.1)
        return super().fit(X, y)
"""
PAIRS = 16


def slow_study(path, **config):
    algorithms = [
        {"name": f"depth{depth}", "estimator": "slow.Slow", "params": {"max_depth": depth}}
        for depth in range(1, 9)
    ]
    study = StudyFolder(path, algorithms=algorithms, **config)
    (path / "slow.py").write_text(SLOW)
    study.add_dataset("one", blobs(0, rows=300))
    study.add_dataset("two", blobs(1, rows=300))
    study.save()
    return study


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    study = slow_study(tmp_path_factory.mktemp("undisturbed"))
    study.run()
    return study.numbers()


def start(study, *arguments):
    return subprocess.Popen(
        study.command(*arguments),
        cwd=study.path,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        # A test runner in the background may have been told to ignore Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )


def stored_runs(study):
    return {file: file.stat().st_mtime_ns for file in study.results.glob("store/runs/[!.]*.npz")}


def processes_in(folder):
    found = psutil.process_iter(["cwd", "status", "cmdline"])
    return [p.info for p in found if p.info["cwd"] == str(folder) and p.info["status"] != "zombie"]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_runs_killed_at_random_moments_lose_nothing_and_leave_no_process(tmp_path, undisturbed):
    study, chance, kept = slow_study(tmp_path), random.Random(0), {}
    # SIGKILL to Snakemake alone, SIGKILL to all that it started, and Ctrl-C.
    for kill, number in [(os.kill, 9), (os.killpg, 9), (os.killpg, signal.SIGINT)]:
        run = start(study)
        wait_until(lambda kept=kept: len(stored_runs(study)) > len(kept))
        time.sleep(chance.uniform(0, 0.15))
        kill(run.pid, number)
        assert run.wait(60) != 0
        wait_until(lambda: not processes_in(tmp_path), seconds=20)
        assert kept.items() < stored_runs(study).items()
        kept = stored_runs(study)

    assert sum(study.run().fitted.values()) == PAIRS - len(kept)
    assert study.numbers() == undisturbed
    assert not list(study.results.rglob(".partial*"))


@contextlib.contextmanager
def small_disk(folder, size):
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", str(folder)]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("filling a disk needs the right to mount a small one")
    try:
        yield lambda size: subprocess.run(
            ["mount", "-o", f"remount,size={size}", folder], check=True
        )
    finally:
        subprocess.run(["umount", str(folder)], check=True)


def test_a_full_disk_is_named_and_costs_no_finished_work(tmp_path, undisturbed):
    study = slow_study(tmp_path)
    with small_disk(study.results, "60k") as resize:
        outcome = study.run(check=False)
        assert outcome.code != 0
        assert "No space left on device" in outcome.text
        assert "Traceback" not in outcome.text
        kept = stored_runs(study)
        assert 0 < len(kept) < PAIRS
        resize("10m")
        assert sum(study.run().fitted.values()) == PAIRS - len(kept)
        assert study.numbers() == undisturbed


def test_two_studies_run_at_once_but_not_into_one_folder(tmp_path, undisturbed):
    study = slow_study(tmp_path)
    first = start(study)
    wait_until(lambda: stored_runs(study))
    os.killpg(first.pid, signal.SIGSTOP)
    try:
        rival = study.run(check=False, save=False)
        study.snakemake("--config", "results=other", save=False)
    finally:
        os.killpg(first.pid, signal.SIGCONT)
    assert rival.code != 0
    assert "another run is writing to results" in rival.text
    assert first.wait(120) == 0
    assert study.numbers() == undisturbed
    study.config["results"] = "other"
    assert study.numbers() == undisturbed


def test_a_lone_dataset_spreads_its_folds_over_the_cores(tmp_path):
    study = slow_study(tmp_path)
    del study.config["datasets"][1:], study.config["algorithms"][2:]
    noting = SLOW.replace("time.sleep", "open(f'{os.getpid()}.pid', 'w').close(); time.sleep")
    (tmp_path / "slow.py").write_text(f"import os{noting}")
    study.run(cores=2)
    assert len(list(tmp_path.glob("*.pid"))) == 2
