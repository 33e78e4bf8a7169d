"""Forked processes that fit estimators, so that a crash or a hang costs only that process."""

import contextlib
import ctypes
import math
import os
import pickle
import signal
import sys
import time
import traceback
from collections import deque
from collections.abc import Callable
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, Generic, NamedTuple, NoReturn, Self, TypeVar

import psutil
from threadpoolctl import threadpool_limits

from metaselect.evaluation.clock import working_seconds

POLL_SECONDS = 0.05
_PR_SET_PDEATHSIG = 1

Task = TypeVar("Task")
Result = TypeVar("Result")


class Failure(NamedTuple):
    """The reason why a task gave no result."""

    reason: str
    cause: str = "error"  # Or "time", "memory", or "killed" for a signal from outside.
    traceback: str = ""


class Pool(Generic[Task, Result]):
    """Calls `work` on each task, in up to `size` processes. Use it in a `with` block.

    A worker is forked when a task finds none idle, and sees the parent's data as it was then,
    without a copy. Tasks and results are pickled.
    """

    def __init__(self, work: Callable[[Task], Result], size: int) -> None:
        self._work, self._size = work, size
        self._queue: deque[tuple[Task, float, float]] = deque()
        self._busy: list[_Worker] = []
        self._idle: list[_Worker] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def tasks(self) -> list[Task]:
        """The tasks that were submitted, and neither returned by `wait` nor cancelled."""
        return [worker.task for worker in self._busy] + [task for task, *_ in self._queue]

    @property
    def has_room(self) -> bool:
        """Whether another task would start at once."""
        return len(self._busy) < self._size

    def submit(self, task: Task, seconds: float = math.inf, megabytes: float = math.inf) -> None:
        """Start a task, or queue it. It fails if it works for longer or takes more than this."""
        self._queue.append((task, seconds, megabytes))
        self._start_queued()

    def wait(self, timeout: float = math.inf) -> tuple[Task, Result | Failure] | None:
        """Return the next task to end, with its outcome.

        The result is None after `timeout` seconds, or if there is no task.
        """
        deadline = time.monotonic() + timeout
        while self._busy:
            left = max(deadline - time.monotonic(), 0)
            ready = wait([worker.connection for worker in self._busy], min(left, POLL_SECONDS))
            for worker in self._busy:
                if worker.connection in ready:
                    return self._end(worker, worker.receive())
                if breach := worker.breach():
                    return self._end(worker, breach)
            if not left:
                break
        return None

    def cancel(self, *tasks: Task) -> None:
        """Drop these tasks, killing the workers that have started them."""
        self._queue = deque(entry for entry in self._queue if entry[0] not in tasks)
        for worker in [worker for worker in self._busy if worker.task in tasks]:
            self._busy.remove(worker)
            worker.stop()
        self._start_queued()

    def close(self) -> None:
        """Drop every task and worker. Later tasks get new workers, which see today's data."""
        self._queue.clear()
        for workers in (self._busy, self._idle):
            while workers:
                workers.pop().stop()

    def _start_queued(self) -> None:
        while self._queue and self.has_room:
            self._busy.append(self._idle.pop() if self._idle else _Worker(self._work))
            self._busy[-1].start(*self._queue.popleft())

    def _end(self, worker: "_Worker", outcome: Result | Failure) -> tuple[Task, Result | Failure]:
        task = worker.task
        self._busy.remove(worker)
        if worker.connection.closed or (isinstance(outcome, Failure) and outcome.cause != "error"):
            worker.stop()
        else:
            self._idle.append(worker)
        self._start_queued()
        return task, outcome


class _Worker:
    def __init__(self, work: Callable[[Any], Any]) -> None:
        self.connection, theirs = Pipe()
        self._inherited_bytes = _own_bytes(psutil.Process())
        _flush()
        # multiprocessing would refuse to start a child from a daemon, such as a pool's worker.
        if (pid := os.fork()) == 0:
            _serve(work, theirs, self.connection)
        theirs.close()
        self._process = psutil.Process(pid)

    def start(self, task: Any, seconds: float, megabytes: float) -> None:
        self.task, self._seconds, self._megabytes = task, seconds, megabytes
        self._started = working_seconds(self._process.pid)
        with contextlib.suppress(OSError):  # `receive` reports a process that has died.
            self.connection.send(task)

    def breach(self) -> Failure | None:
        """Return the limit that the task has passed.

        Memory shared with the parent does not count.
        """
        if working_seconds(self._process.pid) - self._started > self._seconds:
            return Failure(f"passed the time limit of {self._seconds:.3g} s", "time")
        with contextlib.suppress(psutil.NoSuchProcess):
            if _own_bytes(self._process) - self._inherited_bytes > self._megabytes * 2**20:
                limit = f"{self._megabytes:,.0f} MB"
                return Failure(f"ran out of memory: passed the limit of {limit}", "memory")
        return None

    def receive(self) -> Any:
        try:
            return pickle.loads(self.connection.recv_bytes())
        except (EOFError, OSError):
            self.connection.close()
            return _explain_exit(self._process.wait() or 0)

    def stop(self) -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            for child in self._process.children(recursive=True):
                with contextlib.suppress(psutil.NoSuchProcess):
                    child.kill()
            self._process.kill()
        self._process.wait()
        self.connection.close()


def _own_bytes(process: psutil.Process) -> int:
    """Return the resident memory, less the libraries' pages.

    A fork has those only once it touches them.
    """
    memory = process.memory_info()
    return memory.rss - getattr(memory, "shared", 0)


def _serve(work: Callable[[Any], Any], connection: Connection, parents_end: Connection) -> NoReturn:
    try:
        parents_end.close()
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C, and stops us.
        if sys.platform == "linux":
            # No thread of ours could watch the parent while compiled code holds the interpreter.
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        # More threads would make sums, and so results, depend on the core count.
        with threadpool_limits(1):
            while True:
                connection.send_bytes(_attempt(work, connection.recv()))
    finally:
        os._exit(1)  # Never return into the parent's code.


def _attempt(work: Callable[[Any], Any], task: Any) -> bytes:
    try:
        return pickle.dumps(work(task), pickle.HIGHEST_PROTOCOL)
    except MemoryError:
        return pickle.dumps(Failure("ran out of memory", "memory"))
    except (Exception, SystemExit) as error:
        reason = " ".join(f"{type(error).__name__}: {error}".split())[:300]
        return pickle.dumps(Failure(reason, traceback=traceback.format_exc()))
    finally:
        _flush()


def _flush() -> None:
    """Write buffered output, which a fork would print twice and a kill would lose."""
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(AttributeError, OSError, ValueError):
            stream.flush()


def _explain_exit(code: int) -> Failure:
    if code >= 0:
        return Failure(f"crashed: the interpreter exited with status {code}")
    name = signal.Signals(-code).name
    if -code in (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP):
        return Failure(f"killed by {name}, as happens when memory runs out", "killed")
    return Failure(f"crashed the interpreter with {name}")
