"""A forked process that fits estimators, so that a crash or a hang costs only that process."""

import contextlib
import ctypes
import multiprocessing
import signal
import sys
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import psutil
from threadpoolctl import threadpool_limits

from metaselect.evaluation.clock import working_seconds

_PR_SET_PDEATHSIG = 1


class Failure(NamedTuple):
    reason: str
    cause: str = "error"  # Or "time", "memory", or "killed" for a signal from outside.


class Worker:
    """Calls `work` on one task at a time. Forking shares the prepared folds without a copy."""

    def __init__(self, work: Callable[[Any], Any]) -> None:
        context = multiprocessing.get_context("fork")
        self.connection, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(work, theirs, self.connection))
        self._process.start()
        theirs.close()
        self._watched = psutil.Process(self._process.pid)
        self._inherited_bytes = psutil.Process().memory_info().rss
        self._started = 0.0
        self.task: Any = None

    def start(self, task: Any) -> None:
        self.task = task
        self._started = working_seconds(self._watched.pid)
        with contextlib.suppress(OSError):  # `result` reports a process that has died.
            self.connection.send(task)

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    def seconds(self) -> float:
        """Spent on the present task."""
        return working_seconds(self._watched.pid) - self._started

    def megabytes(self) -> float:
        """Taken beyond what it shares with its parent."""
        try:
            return (self._watched.memory_info().rss - self._inherited_bytes) / 2**20
        except psutil.NoSuchProcess:
            return 0.0

    def result(self) -> Any:
        """What `work` returned, or a `Failure`. Waits for it."""
        try:
            return self.connection.recv()
        except (EOFError, OSError):
            self._process.join()
            return _explain_exit(self._process.exitcode or 0)

    def stop(self) -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            for child in self._watched.children(recursive=True):
                child.kill()
        self._process.kill()
        self._process.join()
        self.connection.close()


def _serve(work: Callable[[Any], Any], connection: Connection, parents_end: Connection) -> None:
    parents_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C, and stops us.
    if sys.platform == "linux":
        # No thread of ours could watch the parent while compiled code holds the interpreter.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    # More threads would make sums, and so results, depend on the core count.
    with threadpool_limits(1), contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            connection.send(_attempt(work, connection.recv()))


def _attempt(work: Callable[[Any], Any], task: Any) -> Any:
    try:
        return work(task)
    except MemoryError:
        return Failure("ran out of memory", "memory")
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        return Failure(" ".join(f"{type(error).__name__}: {error}".split())[:300])


def _explain_exit(code: int) -> Failure:
    if code >= 0:
        return Failure(f"crashed: the interpreter exited with status {code}")
    name = signal.Signals(-code).name
    if -code in (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP):
        return Failure(f"killed by {name}, as happens when memory runs out", "killed")
    return Failure(f"crashed the interpreter with {name}")
