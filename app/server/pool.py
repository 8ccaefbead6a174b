"""Jobs run in worker processes, because Oxigraph cannot be told to stop."""

import asyncio
import os
import pickle
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from ontomine.base.errors import InputError, OntomineError
from ontomine.base.partitions import thread_count
from ontomine.base.progress import log
from ontomine.query.lookup import Lookups
from ontomine.server.errors import StoppedError
from ontomine.server.worker import LENGTH, framed

T = TypeVar("T")

MAX_WORKERS = 32  # further requests wait their turn
QUICK = 0.1  # seconds for which a job keeps others waiting for its core, and its warm worker
PATIENCE = 1.0  # seconds, after which a job gives way to quicker ones
POLL = 0.5  # seconds between looks for a new run


Departure = Callable[[], Coroutine[Any, Any, None]]  # returns when the client has left


class _Line(asyncio.Protocol):
    """To another process. Unlike a stream, it can be waited for without a task."""

    transport: Any
    pid, slowed = 0, False  # of a worker

    def __init__(self) -> None:
        self.received = bytearray()
        self.reply: asyncio.Future[Any] = asyncio.get_running_loop().create_future()

    @staticmethod
    async def over(connected: socket.socket) -> "_Line":
        loop = asyncio.get_running_loop()
        transport, line = await loop.create_unix_connection(_Line, sock=connected)
        line.transport = transport
        return line

    def send(self, job: object) -> None:
        self.reply = self.reply.get_loop().create_future()
        self.transport.write(framed(job))

    def data_received(self, data: bytes) -> None:
        self.received += data
        size = len(self.received) - LENGTH.size
        if size >= 0 and (size,) == LENGTH.unpack_from(self.received):
            self._settle(pickle.loads(memoryview(self.received)[LENGTH.size :]))
            self.received = bytearray()

    def connection_lost(self, _: Exception | None) -> None:
        self._settle(StoppedError("This was stopped, most likely for lack of memory."))

    def _settle(self, outcome: object) -> None:
        if not self.reply.done():
            self.reply.set_result(outcome)

    def give_way(self) -> None:
        self.slowed = True
        with suppress(ProcessLookupError):
            os.setpriority(os.PRIO_PROCESS, self.pid, 19)

    def end(self) -> None:
        if not self.transport.is_closing():  # else it is dead, and its number may be another's
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)
        self.transport.close()


def _value(outcome: Any) -> Any:
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


class _Run:
    """One loaded run, with its workers."""

    def __init__(self, load: bytes) -> None:
        self.control, theirs = socket.socketpair()
        self.file = tempfile.TemporaryFile()  # noqa: SIM115  # for the subscribers, until `close`
        program = "from ontomine.server.worker import main; main()"
        shared = [theirs.fileno(), self.file.fileno()]
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", program, *map(str, shared)],
                stdin=subprocess.PIPE,
                pass_fds=shared,
                start_new_session=True,
            )
        assert self.process.stdin
        with suppress(BrokenPipeError), self.process.stdin as pipe:
            pipe.write(load)
        self.idle: list[_Line] = []
        self.busy = 0

    async def loaded(self) -> "_Run":
        line = await _Line.over(self.control.dup())
        try:
            self.lookups = Lookups(_value(await line.reply), self.file.fileno())
        except BaseException:
            self.close()
            raise
        finally:
            line.transport.close()
        return self

    async def worker(self) -> _Line:
        while self.idle:
            if not (worker := self.idle.pop()).transport.is_closing():
                return worker
        ours, theirs = socket.socketpair()
        with theirs, suppress(ConnectionError):  # then the line ends, and says so
            socket.send_fds(self.control, [b"."], [theirs.fileno()])
        worker = await _Line.over(ours)
        worker.pid = _value(await worker.reply)
        return worker

    def close(self) -> None:
        for worker in self.idle:
            worker.transport.close()
        self.control.close()
        self.file.close()
        if self.process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


class Pool:
    """`load` gives the Snapshot that jobs work on, with its subscribers in the file it is given.

    It is called again whenever `version` changes.
    """

    def __init__(
        self, load: Callable[[int], object], version: Callable[[], object], timeout: float
    ) -> None:
        try:
            self._load = pickle.dumps(load)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise InputError(f"An input cannot be served ({error}). Save it as a file.") from None
        self._version, self.timeout = version, timeout
        self._turns = asyncio.Semaphore(MAX_WORKERS)
        self._cores = asyncio.Semaphore(thread_count())

    async def __aenter__(self) -> "Pool":
        seen = self._version()
        self._runs = [await _Run(self._load).loaded()]  # the last is current
        self._watcher = asyncio.create_task(self._watch(seen))
        return self

    async def __aexit__(self, *_: object) -> None:
        self._watcher.cancel()
        await asyncio.wait([self._watcher])
        for run in self._runs:
            run.close()

    @property
    def lookups(self) -> Lookups:
        return self._runs[-1].lookups

    async def run(self, job: Callable[[Any], T], departure: Departure) -> T:
        """The job has to pickle, as a module's function or a partial of one does."""
        async with self._turns:
            worker, run = None, self._runs[-1]
            run.busy += 1
            try:
                # A new worker costs more than a quick job does, so a crowd of those shares a few.
                async with self._cores:
                    worker = await run.worker()
                    worker.send(job)
                    await asyncio.wait([worker.reply], timeout=min(QUICK, self.timeout))
                if not worker.reply.done():
                    await self._await_slow(worker, departure)
                outcome: T = _value(worker.reply.result())
                return outcome
            finally:
                run.busy -= 1
                if worker and worker.reply.done() and not worker.slowed:
                    run.idle.append(worker)
                elif worker:
                    worker.end()

    async def _await_slow(self, worker: _Line, departure: Departure) -> None:
        timer = asyncio.get_running_loop().call_later(PATIENCE, worker.give_way)
        leaving = asyncio.create_task(departure())
        try:
            ends = [worker.reply, leaving]
            await asyncio.wait(ends, timeout=self.timeout - QUICK, return_when="FIRST_COMPLETED")
        finally:
            timer.cancel()
            leaving.cancel()
        if not worker.reply.done():
            raise StoppedError(
                f"This was stopped after {self.timeout:g} s. Ask for less, use `ontomine query`, "
                "or start the server with a longer --timeout."
            )

    async def _watch(self, seen: object) -> None:
        while True:
            await asyncio.sleep(POLL)
            for run in [run for run in self._runs[:-1] if not run.busy]:
                self._runs.remove(run)
                run.close()
            try:
                version = self._version()
            except (OntomineError, OSError):  # the results are being moved or mended
                continue
            process = self._runs[-1].process
            died = process.returncode is None and process.poll() is not None  # true only once
            if version != seen or died:
                seen = version
                try:
                    self._runs.append(await _Run(self._load).loaded())
                    log.info("The new results are being served.")
                except Exception as error:
                    log.warning(f"The new results cannot be loaded, so the old stay: {error}")
