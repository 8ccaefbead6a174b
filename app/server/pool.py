"""Jobs run in worker processes, because Oxigraph cannot be told to stop."""

import asyncio
import os
import pickle
import signal
import socket
import subprocess
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from ontomine.base.errors import InputError, OntomineError
from ontomine.base.partitions import thread_count
from ontomine.base.progress import log
from ontomine.server.errors import StoppedError
from ontomine.server.worker import LENGTH, framed

T = TypeVar("T")

MAX_WORKERS = 32  # further requests wait their turn
QUICK = 0.1  # seconds for which a job keeps others waiting for its core, and its warm worker
PATIENCE = 1.0  # seconds, after which a job gives way to quicker ones
POLL = 0.5  # seconds between looks for a new run


@dataclass
class _Worker:
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    pid: int
    slowed: bool = False

    def give_way(self) -> None:
        self.slowed = True
        with suppress(ProcessLookupError):
            os.setpriority(os.PRIO_PROCESS, self.pid, 19)

    def end(self) -> None:
        if not self.reader.at_eof():  # else it is dead, and its number may be another's
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)
        self.writer.close()


async def _receive(reader: asyncio.StreamReader) -> Any:
    (length,) = LENGTH.unpack(await reader.readexactly(LENGTH.size))
    return pickle.loads(await reader.readexactly(length))


class _Run:
    """One loaded run, with its workers."""

    def __init__(self, load: bytes) -> None:
        self.control, theirs = socket.socketpair()
        program = "from ontomine.server.worker import main; main()"
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", program, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        assert self.process.stdin
        with suppress(BrokenPipeError), self.process.stdin as pipe:
            pipe.write(load)
        self.idle: list[_Worker] = []
        self.busy = 0

    async def loaded(self) -> "_Run":
        reader, writer = await asyncio.open_unix_connection(sock=self.control.dup())
        try:
            if failure := await _receive(reader):
                raise failure
        except BaseException as error:
            self.close()
            if isinstance(error, asyncio.IncompleteReadError | ConnectionError):
                raise StoppedError("Loading ended early, perhaps for lack of memory.") from None
            raise
        finally:
            writer.close()
        return self

    async def worker(self) -> _Worker:
        while self.idle:
            if not (worker := self.idle.pop()).reader.at_eof():
                return worker
            worker.end()
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self.control, [b"."], [theirs.fileno()])
        reader, writer = await asyncio.open_unix_connection(sock=ours, limit=1 << 22)
        return _Worker(reader, writer, await _receive(reader))

    def close(self) -> None:
        for worker in self.idle:
            worker.writer.close()
        self.control.close()
        if self.process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


class Pool:
    """`load` gives what jobs work on. It is called again whenever `version` changes."""

    def __init__(
        self, load: Callable[[], object], version: Callable[[], object], timeout: float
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

    async def run(self, job: Callable[[Any], T]) -> T:
        """The job has to pickle, as a module's function or a partial of one does."""
        try:
            async with self._turns, self._core(), asyncio.timeout(self.timeout):
                outcome: T = await self._ask(self._runs[-1], job)
        except TimeoutError:
            raise StoppedError(
                f"This was stopped after {self.timeout:g} s. Ask for less, use `ontomine query`, "
                "or start the server with a longer --timeout."
            ) from None
        except (asyncio.IncompleteReadError, ConnectionError):
            message = "This was stopped, most likely for lack of memory. Ask for less."
            raise StoppedError(message) from None
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    @asynccontextmanager
    async def _core(self) -> AsyncIterator[None]:
        """A new worker costs more than a quick job does, so a crowd of those shares a few."""
        await self._cores.acquire()
        turn = asyncio.create_task(asyncio.sleep(QUICK))
        turn.add_done_callback(lambda _: self._cores.release())
        try:
            yield
        finally:
            turn.cancel()

    async def _ask(self, run: _Run, job: object) -> Any:
        run.busy += 1
        try:
            worker, answered = await run.worker(), False
            timer = asyncio.get_running_loop().call_later(PATIENCE, worker.give_way)
            try:
                worker.writer.write(framed(job))
                outcome, answered = await _receive(worker.reader), True
                return outcome
            finally:
                timer.cancel()
                if answered and not worker.slowed:
                    run.idle.append(worker)
                else:
                    worker.end()
        finally:
            run.busy -= 1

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
