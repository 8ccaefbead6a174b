"""The process that loads one run, and the workers that it forks to answer from it.

Workers share the loaded run's memory, so one costs little to start and nothing to kill.
"""

import gc
import logging
import os
import pickle
import resource
import signal
import socket
import struct
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from ontomine.base.errors import LimitError, OntomineError, as_input_errors
from ontomine.base.progress import log
from ontomine.server.errors import WorkerError

LENGTH = struct.Struct("!Q")
EXTRA_MEMORY = 4 << 30  # for one job, beyond what is loaded


def framed(value: object) -> bytes:
    data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(data)) + data


def main() -> None:
    """Load, say so, and then fork a worker for each socket that the server sends."""
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    control = socket.socket(fileno=int(sys.argv[1]))
    snapshot = _attempt(partial(pickle.load(sys.stdin.buffer), int(sys.argv[2])))
    failed = isinstance(snapshot, Exception)
    gc.freeze()  # collecting would copy the shared pages into every worker
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with suppress(ConnectionError):
        control.sendall(framed(snapshot if failed else snapshot.served))
        while not failed and (received := socket.recv_fds(control, 1, 1)[1]):
            with socket.socket(fileno=received[0]) as line:
                if os.fork() == 0:
                    try:
                        control.close()
                        _work(line, snapshot)
                    finally:
                        os._exit(0)
    os.killpg(os.getpid(), signal.SIGKILL)  # however the server ended, no worker outlives it


def _work(line: socket.socket, snapshot: Any) -> None:
    _limit_memory()
    line.setblocking(True)
    line.sendall(framed(os.getpid()))
    with line.makefile("rb") as jobs:
        while header := jobs.read(LENGTH.size):
            job = pickle.loads(jobs.read(*LENGTH.unpack(header)))
            line.sendall(framed(_attempt(partial(job, snapshot))))


def _attempt(work: Callable[[], object]) -> Any:
    try:
        with as_input_errors():
            return work()
    except OntomineError as error:
        return error
    except MemoryError:
        return LimitError("This needs more memory than a worker may use. Ask for less.")
    except Exception:
        traceback.print_exc()
        return WorkerError("This is a fault in ontomine. The server's log has the details.")


def _limit_memory() -> None:
    with suppress(OSError, ValueError):  # only Linux tells, and the limit may be lower already
        used = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_DATA, (used + EXTRA_MEMORY, used + EXTRA_MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a dump would hold subscribers' data
