"""A server loads the libraries once and forks each job, since loading outlasts a small job.

multiprocessing's own fork server cannot warm up a config's algorithms, and imports Snakemake's
main module again in every child.
"""

import contextlib
import gc
import os
import select
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection, Pipe
from typing import Any, NoReturn, TypeVar

Result = TypeVar("Result")

# Work is spread over processes, and the order of sets kept out of it, so results are exact.
ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
}


class ForkServer:
    """The server starts on first use. It and its forks end with this process, even if killed."""

    def __init__(self, shared: Any) -> None:
        self._shared = shared
        self._process: subprocess.Popen | None = None
        self._turn = threading.Lock()

    def call(
        self,
        work: Callable[[Any], Result],
        prepare: Callable[[Any], object] | None = None,
        timeout: float | None = None,
    ) -> Result:
        """Return `work(shared)` from a fork, after `prepare(shared)` has run in the server.

        Both are pickled. ChildProcessError is raised if the fork dies or passes the timeout.
        """
        ours, theirs = Pipe()
        with ours, contextlib.suppress(EOFError, ConnectionError):
            with self._turn, theirs:
                if self._process is None or self._process.poll() is not None:
                    self._start()
                socket.send_fds(self._requests, [b"."], [theirs.fileno()])
            ours.send((prepare, work))
            if ours.poll(timeout):
                return ours.recv()
        with contextlib.suppress(subprocess.TimeoutExpired):
            if self._process and self._process.wait(0.1) == -signal.SIGINT:
                raise KeyboardInterrupt
        raise ChildProcessError

    def _start(self) -> None:
        self._requests, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-m", __name__, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                env=os.environ | ENVIRONMENT,
            )
        with Connection(os.dup(self._requests.fileno())) as connection:
            connection.send(self._shared)


def _serve(requests: socket.socket) -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends every job, with no traceback.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Finished jobs need no collecting.
    _end_on_hang_up(requests.fileno())
    gc.set_threshold(20_000)  # Or the libraries' objects are searched for cycles as they load.
    with Connection(os.dup(requests.fileno())) as connection:
        shared = connection.recv()
    while descriptors := socket.recv_fds(requests, 1, 1)[1]:
        with Connection(descriptors[0]) as connection, contextlib.suppress(EOFError):
            prepare, work = connection.recv()
            with contextlib.suppress(Exception):  # The job will meet it too, and has a log.
                if prepare:
                    prepare(shared)
            if os.fork() == 0:
                requests.close()
                _answer(connection, work, shared)


def _answer(connection: Connection, work: Callable[[Any], Any], shared: Any) -> NoReturn:
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        _end_on_hang_up(connection.fileno())
        result = work(shared)
        with contextlib.suppress(OSError):
            sys.stdout.flush()
        connection.send(result)
    finally:
        os._exit(0)


def _end_on_hang_up(descriptor: int) -> None:
    """End this process when the other end closes. A killed Snakemake cannot stop its jobs."""

    def watch() -> None:
        poll = select.poll()
        poll.register(descriptor, select.POLLHUP)
        poll.poll()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
