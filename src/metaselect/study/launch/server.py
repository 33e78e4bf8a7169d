"""Loads the libraries once, then forks each local job. Loading takes longer than a small job."""

import contextlib
import importlib
import json
import os
import signal
import socket
import sys
from functools import partial
from pathlib import Path
from typing import NoReturn

from metaselect.metafeatures.groups import GROUPS
from metaselect.study.launch.runner import end_when, run_job, use_one_thread, wait_for_exit
from metaselect.study.plan import Plan


def serve(listener: socket.socket, owner: int, plan_file: Path) -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C ends the clients, and so their jobs.
    end_when(partial(wait_for_exit, owner))
    with contextlib.suppress(Exception):  # A job will meet it too, and has a log to report it in.
        _load_libraries(Plan.model_validate_json(plan_file.read_bytes()))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Finished jobs need no collecting.
    while True:
        with listener.accept()[0] as connection:
            if os.fork() == 0:
                listener.close()
                _answer(connection)


def _load_libraries(plan: Plan) -> None:
    use_one_thread()
    from metaselect.evaluation.warmup import warm_up

    groups = [GROUPS[group] for group in plan.group_keys]
    for module in ("metaselect.study.jobs.evaluate", "sklearn.model_selection", *groups):
        importlib.import_module(module)
    warm_up(spec.resolve() for spec in plan.config.algorithms)


def _answer(connection: socket.socket) -> NoReturn:
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        arguments = json.loads(connection.makefile().readline())
        end_when(partial(connection.recv, 1))
        connection.sendall(bytes([run_job(arguments)]))
        sys.stdout.flush()
    finally:
        os._exit(0)


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])), int(sys.argv[2]), Path(sys.argv[3]))
