"""Starting the fork server, and handing it a job."""

import atexit
import json
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

ADDRESS = "METASELECT_FORK_SERVER"  # The environment variable through which jobs find it.
ERROR_PREFIX = "Error: "  # The closing summary finds a job's failure by it.
INTERRUPTED = 130


def start_server(plan_file: Path) -> None:
    """Jobs started from now on are forked from it. They queue until it has loaded."""
    # Only this user can enter the folder, and its path is short enough for a socket.
    folder = tempfile.TemporaryDirectory(prefix="metaselect-", dir="/tmp")
    address = f"{folder.name}/socket"
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        listener.listen(socket.SOMAXCONN)
        arguments = map(str, [listener.fileno(), os.getpid(), plan_file])
        server = subprocess.Popen(
            [sys.executable, "-m", f"{__package__}.server", *arguments],
            pass_fds=[listener.fileno()],
            env=os.environ | {"PYTHONHASHSEED": "0"},
        )
    os.environ[ADDRESS] = address
    for clean_up in (folder.cleanup, server.wait, server.kill):  # They run in reverse.
        atexit.register(clean_up)


def hand_over(arguments: list[str]) -> int:
    """The exit status of the job, which lives as long as this connection does."""
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(os.environ[ADDRESS])
            connection.sendall(json.dumps(arguments).encode() + b"\n")
            return connection.recv(1)[0]
    except KeyboardInterrupt:
        return INTERRUPTED
    except (OSError, IndexError):
        print(
            f"{ERROR_PREFIX}the job was killed, as happens when memory runs out.", file=sys.stderr
        )
        return 1
