"""Run a call that has no timeout of its own in a forked process."""

import os
import signal
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection, Pipe
from typing import NoReturn, TypeVar

import psutil

POLL_SECONDS = 0.05

T = TypeVar("T")

# Without it, a child forked by one thread could inherit another child's end of its pipe.
_forking = threading.Lock()


def call_in_process(function: Callable[[], T], idle_seconds: float) -> T:
    """Return the result of calling `function` in a forked process, or raise its exception.

    A process that waits for a silent server never wakes, whereas a download wakes it with every
    packet. So it is killed, and TimeoutError is raised, only once it has not run for
    `idle_seconds`. ChildProcessError is raised if it dies.
    """
    with _forking:
        ours, theirs = Pipe()
        # multiprocessing would refuse to start a child from a daemon, such as a pool's worker.
        if (pid := os.fork()) == 0:
            ours.close()
            _answer(function, theirs)
        theirs.close()
    try:
        _wait_while_active(ours, psutil.Process(pid), idle_seconds)
        result, error = ours.recv()
    except (EOFError, psutil.NoSuchProcess):
        raise ChildProcessError from None
    finally:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
        ours.close()
    if error:
        raise error
    return result


def _wait_while_active(connection: Connection, child: psutil.Process, idle_seconds: float) -> None:
    last_activity, last_active = None, time.monotonic()
    while not connection.poll(POLL_SECONDS):
        activity = child.cpu_times(), child.num_ctx_switches()
        if activity != last_activity or child.status() == psutil.STATUS_RUNNING:
            last_activity, last_active = activity, time.monotonic()
        elif time.monotonic() - last_active > idle_seconds:
            raise TimeoutError


def _answer(function: Callable[[], object], connection: Connection) -> NoReturn:
    def exit_with_parent() -> None:
        connection.poll(None)  # The parent sends nothing, so this returns when it is gone.
        os._exit(1)

    try:
        threading.Thread(target=exit_with_parent, daemon=True).start()
        try:
            connection.send((function(), None))
        except Exception as error:
            connection.send((None, error))
    finally:
        os._exit(0)  # Never return into the parent's code.
