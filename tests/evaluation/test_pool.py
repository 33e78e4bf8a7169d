import multiprocessing
import os
import signal
import time

import numpy as np
import psutil
import pytest

from metaselect.evaluation.pool import Pool

TASKS = {
    "pid": os.getpid,
    "large": lambda: np.arange(5_000_000),
    "raise": lambda: 1 / 0,
    "unpicklable": lambda: lambda: None,
    "exit": lambda: os._exit(3),
    "kill": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "hang": lambda: time.sleep(60),
    "grow": lambda: [np.ones(30_000_000), time.sleep(60)],
}


def work(name):
    return TASKS[name]()


def outcome_of(name):
    with Pool(work, 1) as pool:
        pool.submit(name)
        return pool.wait()[1]


def test_a_large_result_comes_back_whole():
    assert np.array_equal(outcome_of("large"), np.arange(5_000_000))


def test_a_daemon_process_can_have_a_pool():
    with multiprocessing.get_context("fork").Pool(1) as daemons:
        assert daemons.apply(outcome_of, ["pid"]) not in (os.getpid(), daemons.apply(os.getpid))


@pytest.mark.parametrize(
    ("name", "limits", "cause", "reason"),
    [
        ("raise", {}, "error", "ZeroDivisionError"),
        ("unpicklable", {}, "error", "local object"),
        ("exit", {}, "error", "status 3"),
        ("kill", {}, "killed", "SIGKILL"),
        ("hang", {"seconds": 0.1}, "time", "0.1 s"),
        ("grow", {"megabytes": 50}, "memory", "50 MB"),
    ],
)
def test_a_failure_is_quiet_and_spares_the_next_task(name, limits, cause, reason, capfd):
    with Pool(work, 1) as pool:
        pool.submit(name, **limits)
        pool.submit("pid")
        (task, failure), (_, pid) = pool.wait(), pool.wait()
        assert pool.wait() is None
    assert (task, failure.cause) == (name, cause)
    assert reason in failure.reason
    assert not psutil.pid_exists(pid)
    assert capfd.readouterr().err == ""


def test_cancelling_a_task_makes_room_for_the_next():
    with Pool(work, 1) as pool:
        pool.submit("hang")
        pool.submit("pid")
        assert pool.wait(0.05) is None
        pool.cancel("hang")
        assert pool.tasks == ["pid"]
        assert pool.wait()[0] == "pid"
